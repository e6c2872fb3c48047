package dev.berth.engine.state;

import org.jspecify.annotations.Nullable;

/** The two times that are not instants. */
public final class Time {
  /** Later than every instant. */
  public static final long NEVER = Long.MAX_VALUE;

  /** Not yet, or not known. */
  public static final long NONE = Long.MIN_VALUE;

  private Time() {}

  public static @Nullable Long orNull(long timeMs) {
    return timeMs == NEVER || timeMs == NONE ? null : timeMs;
  }

  /** The instant after a span which may be absent, from a start which may be {@link #NONE}. */
  public static long after(long startMs, @Nullable Long spanMs) {
    return startMs == NONE || spanMs == null ? NEVER : startMs + spanMs;
  }
}
