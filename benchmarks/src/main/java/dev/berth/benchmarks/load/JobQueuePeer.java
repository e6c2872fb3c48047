package dev.berth.benchmarks.load;

import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Another job queue, with its workers in this process. benchmarks/peers provides db-scheduler's.
 */
public interface JobQueuePeer {
  /** A queue that is ready, until it is closed. */
  interface Running extends AutoCloseable {
    /** Submits empty jobs, and returns the seconds until all have run and that is committed. */
    double run(int jobs, byte[] input);

    @Override
    void close();
  }

  /** With {@code flush}, each commit waits for the disk. */
  Running start(Path directory, boolean flush);

  static JobQueuePeer dbScheduler() {
    return ServiceLoader.load(JobQueuePeer.class)
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("db-scheduler is missing; build with -Ppeers"));
  }
}
