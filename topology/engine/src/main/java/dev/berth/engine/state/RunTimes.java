package dev.berth.engine.state;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.state.StoredUser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long a user's last jobs ran, the latest last, and the time limit of each or 0.
 *
 * @param lastEndMs they are forgotten with the job that ended then, or never
 */
public record RunTimes(List<Long> ranMs, List<Long> limitsMs, long lastEndMs) {
  static final RunTimes NONE = new RunTimes(List.of(), List.of(), Time.NONE);

  private static final int REMEMBERED_JOBS = 16;

  /** Format 2 kept no limits. */
  static RunTimes of(StoredUser stored) {
    List<Long> ranMs = List.copyOf(stored.getRunTimesMs());
    return new RunTimes(
        ranMs,
        stored.getLimitsMs().isEmpty()
            ? Collections.nCopies(ranMs.size(), 0L)
            : List.copyOf(stored.getLimitsMs()),
        requireNonNullElse(stored.getLastEndMs(), Time.NEVER));
  }

  public RunTimes with(long runMs, @Nullable Long limitMs, long endMs) {
    return new RunTimes(
        append(ranMs, runMs),
        append(limitsMs, requireNonNullElse(limitMs, 0L)),
        Math.max(lastEndMs, endMs));
  }

  private static List<Long> append(List<Long> earlier, long last) {
    List<Long> all = new ArrayList<>(REMEMBERED_JOBS);
    all.addAll(earlier.subList(Math.max(0, earlier.size() + 1 - REMEMBERED_JOBS), earlier.size()));
    all.add(last);
    return all;
  }

  /**
   * How long a job with this limit is likely to run: the geometric mean of the last two with the
   * same limit, or else of the last two. With none it is the limit.
   */
  public @Nullable Long predictMs(@Nullable Long limitMs) {
    if (ranMs.isEmpty()) {
      return limitMs;
    }
    Long wanted = requireNonNullElse(limitMs, 0L);
    int last = limitsMs.lastIndexOf(wanted);
    int before = last < 0 ? ranMs.size() - 2 : limitsMs.subList(0, last).lastIndexOf(wanted);
    last = last < 0 ? ranMs.size() - 1 : last;
    long predictedMs =
        Math.round(
            Math.sqrt((double) ranMs.get(last) * (double) ranMs.get(before < 0 ? last : before)));
    return limitMs == null ? predictedMs : Math.min(predictedMs, limitMs);
  }
}
