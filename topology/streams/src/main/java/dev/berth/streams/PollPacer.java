package dev.berth.streams;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a stream thread's partitions a say around its polls.
 *
 * <p>Streams commits and punctuates only between polls. A short {@code poll.ms} would keep an idle
 * scheduler spinning, and a long one would delay the last commands of every burst.
 */
final class PollPacer {
  interface Paced {
    /** When the partition next needs the thread. */
    long dueMs();

    /** A poll has ended, with or without much more input waiting behind it. */
    default void polled(boolean backlog) {}
  }

  private final InstantSource clock;
  private final ThreadLocal<List<Paced>> partitions = ThreadLocal.withInitial(ArrayList::new);

  PollPacer(InstantSource clock) {
    this.clock = clock;
  }

  /** Call on the stream thread. Returns what undoes it. */
  Runnable heed(Paced partition) {
    List<Paced> all = partitions.get();
    all.add(partition);
    return () -> all.remove(partition);
  }

  Duration shorten(Duration timeout) {
    long nowMs = clock.millis();
    long waitMs = timeout.toMillis();
    for (Paced partition : partitions.get()) {
      waitMs = Math.min(waitMs, Math.max(1, partition.dueMs() - nowMs));
    }
    return Duration.ofMillis(waitMs);
  }

  void polled(boolean backlog) {
    partitions.get().forEach(partition -> partition.polled(backlog));
  }
}
