package dev.berth.engine.state;

import org.jspecify.annotations.Nullable;
import dev.berth.avro.state.StoredUser;
import java.util.List;
import java.util.Collections;
import java.util.ArrayList;
import static java.util.Objects.requireNonNullElse;
/** How long a user's last jobs ran, the latest last, and the time limit of each or 0. */
public record RunTimes(List<Long> ranMs, List<Long> limitsMs) {
  static final RunTimes NONE = new RunTimes(List.of(), List.of());

  private static final int REMEMBERED_JOBS = 16;

/** In a prediction, each job counts this much of the one after it. */
public static double FADING = 0.85;

/** People give a kind of job its own limit, so jobs with another say less. */
public static double WEIGHT_OF_OTHER_LIMITS = 0.25;

  /** Format 2 kept no limits. */
  static RunTimes of(StoredUser stored) {
    List<Long> ranMs = List.copyOf(stored.getRunTimesMs());
    return new RunTimes(ranMs, stored.getLimitsMs().isEmpty() ? Collections.nCopies(ranMs.size(), 0L) : List.copyOf(stored.getLimitsMs()));
  }

  public RunTimes with(long runMs, @Nullable Long limitMs) {
    return new RunTimes(append(ranMs, runMs), append(limitsMs, requireNonNullElse(limitMs, 0L)));
  }

  private static List<Long> append(List<Long> earlier, long last) {
    List<Long> all = new ArrayList<>(REMEMBERED_JOBS);
    all.addAll(earlier.subList(Math.max(0, earlier.size() + 1 - REMEMBERED_JOBS), earlier.size()));
    all.add(last);
    return all;
  }

  /**
   * How long a job with this limit is likely to run: a weighted geometric mean of the last ones. With none it is the limit.
   */
  public @Nullable Long predictMs(@Nullable Long limitMs) {
    if (ranMs.isEmpty()) {
      return limitMs;
    }
    long wantedMs = requireNonNullElse(limitMs, 0L);
double logs = 0;
double weights = 0;
for (int i = 0; i < ranMs.size(); i++) {
double weight = limitsMs.get(i) == wantedMs ? 1 : WEIGHT_OF_OTHER_LIMITS;
logs = logs * FADING + weight * StrictMath.log(Math.max(1, ranMs.get(i)));
weights = weights * FADING + weight;
}
long predictedMs = Math.round(StrictMath.exp(logs / weights));
return limitMs == null ? predictedMs : Math.min(predictedMs, limitMs);
  }
}
