package dev.berth.simulator.trace;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * How well the expected starts of a replay matched the real ones.
 *
 * @param waited how many jobs did not start at once
 * @param waits of those that had an expected start
 */
public record Estimates(int waited, List<Wait> waits) {
  /** Waits shorter than this count as this long, as nobody minds a minute that becomes three. */
  private static final double SHORT_WAIT_SECONDS = 600;

  public record Wait(long expectedSeconds, long realSeconds) {}

  public long errorSeconds(int percentile) {
    return percentile(wait -> Math.abs(wait.expectedSeconds - wait.realSeconds), percentile);
  }

  public long waitSeconds(int percentile) {
    return percentile(Wait::realSeconds, percentile);
  }

  public double percentWithinAFactorOfTwo() {
    return percent(
        wait -> {
          double ratio =
              Math.max(SHORT_WAIT_SECONDS, (double) wait.expectedSeconds)
                  / Math.max(SHORT_WAIT_SECONDS, (double) wait.realSeconds);
          return ratio >= 0.5 && ratio <= 2;
        });
  }

  public double percentLaterThanExpected() {
    return percent(wait -> wait.realSeconds > wait.expectedSeconds);
  }

  private long percentile(ToLongFunction<Wait> measure, int percentile) {
    return waits.stream()
        .mapToLong(measure)
        .sorted()
        .skip((long) waits.size() * percentile / 100)
        .findFirst()
        .orElse(0);
  }

  private double percent(Predicate<Wait> which) {
    return 100.0 * (double) waits.stream().filter(which).count() / Math.max(1, waits.size());
  }
}
