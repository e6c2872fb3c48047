package dev.berth.streams;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Ends a stream thread's wait for input when one of its partitions has something due.
 *
 * <p>Streams commits and punctuates only between polls. A short {@code poll.ms} would keep an idle
 * scheduler spinning, and a long one would delay the last commands of every burst.
 */
final class PollPacer {
  private final InstantSource clock;

  /** When each of a thread's partitions next needs the thread. */
  private final ThreadLocal<List<LongSupplier>> dueTimesMs =
      ThreadLocal.withInitial(ArrayList::new);

  PollPacer(InstantSource clock) {
    this.clock = clock;
  }

  /** Call on the stream thread. Returns what undoes it. */
  Runnable heed(LongSupplier dueMs) {
    List<LongSupplier> all = dueTimesMs.get();
    all.add(dueMs);
    return () -> all.remove(dueMs);
  }

  Duration shorten(Duration timeout) {
    long nowMs = clock.millis();
    long waitMs = timeout.toMillis();
    for (LongSupplier dueMs : dueTimesMs.get()) {
      waitMs = Math.min(waitMs, Math.max(1, dueMs.getAsLong() - nowMs));
    }
    return Duration.ofMillis(waitMs);
  }
}
