package dev.berth.analytics;

import org.jspecify.annotations.Nullable;

/** How far an export has come in one partition, and the last record that it took there. */
record Bookmark(long nextOffset, @Nullable Last last) {
  record Last(long offset, long timestampMs) {}

  static final Bookmark START = new Bookmark(0, null);
}
