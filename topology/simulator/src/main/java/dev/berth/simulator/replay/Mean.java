package dev.berth.simulator.replay;

/** The mean of some durations. */
final class Mean {
  private long sumMs;
  private long count;

  void add(long durationMs) {
    sumMs += durationMs;
    count++;
  }

  long orElse(long otherMs) {
    return count == 0 ? otherMs : sumMs / count;
  }
}
