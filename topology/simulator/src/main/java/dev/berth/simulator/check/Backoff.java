package dev.berth.simulator.check;

import dev.berth.avro.JobSpec;

/** Bounds on a back-off: it is at most its first doubled for each earlier exit, up to its max. */
final class Backoff {
  private static final long FIRST_MS = 1_000;
  private static final long LONGEST_MS = 300_000;

  private long lastMs;
  private long overByMs = Long.MIN_VALUE;

  static long firstMs(JobSpec job) {
    return job.getBackoff() == null ? FIRST_MS : job.getBackoff().getFirstMs();
  }

  void begin(JobSpec job, long timeMs) {
    Long maxMs = job.getBackoff() == null ? null : job.getBackoff().getMaxMs();
    lastMs = Math.max(firstMs(job), Math.min(2 * lastMs, maxMs == null ? LONGEST_MS : maxMs));
    overByMs = timeMs + lastMs;
  }

  Truth holdsAt(long timeMs) {
    return timeMs < overByMs ? Truth.MAYBE : Truth.NO;
  }
}
