package dev.berth.simulator.check;

/** Bounds on a back-off: it is at most 1 s doubled for each earlier exit, and at most 5 min. */
final class Backoff {
  private static final long FIRST_MS = 1_000;
  private static final long LONGEST_MS = 300_000;

  private long nextMs = FIRST_MS;
  private long overByMs = Long.MIN_VALUE;

  void begin(long timeMs) {
    overByMs = timeMs + nextMs;
    nextMs = Math.min(LONGEST_MS, 2 * nextMs);
  }

  Truth holdsAt(long timeMs) {
    return timeMs < overByMs ? Truth.MAYBE : Truth.NO;
  }
}
