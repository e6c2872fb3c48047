package dev.berth.streams;

import java.time.Duration;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;

/**
 * Wakes a partition at a given time, when no input would. Every punctuation costs a transaction, so
 * these fire once each, and an idle partition has none due.
 */
final class Alarm {
  private static final long LONGEST_MS = Duration.ofHours(1).toMillis();

  private final ProcessorContext<?, ?> context;
  private final Runnable onRing;

  /** Streams keeps a cancelled punctuation until it is due, so later ones are left to stand. */
  private final TreeMap<Long, Cancellable> set = new TreeMap<>();

  Alarm(ProcessorContext<?, ?> context, Runnable onRing) {
    this.context = context;
    this.onRing = onRing;
  }

  void ringBy(long dueMs, long nowMs) {
    if (dueMs == Long.MAX_VALUE) {
      return;
    }
    long atMs = Math.max(nowMs + 1, Math.min(dueMs, nowMs + LONGEST_MS));
    if (atMs < nextMs()) {
      Duration delay = Duration.ofMillis(atMs - nowMs);
      set.put(atMs, context.schedule(delay, PunctuationType.WALL_CLOCK_TIME, time -> ring(atMs)));
    }
  }

  long nextMs() {
    return set.isEmpty() ? Long.MAX_VALUE : set.firstKey();
  }

  void cancel() {
    set.values().forEach(Cancellable::cancel);
    set.clear();
  }

  private void ring(long atMs) {
    Objects.requireNonNull(set.remove(atMs)).cancel();
    onRing.run();
  }
}
