package dev.berth.schemas.spec;

import dev.berth.avro.BackoffSpec;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a job's {@code backoff} and {@code noRetryOn} mean. */
public final class Retries {
  private static final BackoffSpec USUAL = BackoffSpec.newBuilder().build();
  private static final long USUAL_MAX_MS = 300_000;
  private static final List<String> OUTCOMES =
      List.of(
          Codes.of(Outcome.START_FAILED),
          Codes.of(Outcome.OUT_OF_MEMORY),
          Codes.of(StopCause.TIME_LIMIT),
          Codes.of(Outcome.BAD_RESULT));
  private static final Pattern EXIT_CODE = Pattern.compile("[1-9][0-9]{0,2}");
  private static final int MAX_EXIT_CODE = 255;

  private Retries() {}

  /** The wait after a failure that follows so many others. */
  public static long backoffMs(JobSpec job, int earlierFailures) {
    BackoffSpec backoff = Objects.requireNonNullElse(job.getBackoff(), USUAL);
    long firstMs = backoff.getFirstMs();
    long maxMs = Objects.requireNonNullElse(backoff.getMaxMs(), Math.max(firstMs, USUAL_MAX_MS));
    int doublings = Math.min(earlierFailures, Long.numberOfLeadingZeros(firstMs) - 1);
    return Math.min(firstMs << doublings, maxMs);
  }

  /** Whether a failure of this kind uses up the retries. */
  public static boolean rulesOut(
      JobSpec job, Outcome outcome, @Nullable StopCause stopCause, @Nullable Integer exitCode) {
    String end = outcome == Outcome.EXITED ? String.valueOf(exitCode) : Codes.of(outcome);
    return job.getNoRetryOn().contains(stopCause != null ? Codes.of(stopCause) : end);
  }

  static void check(JobSpec job) {
    BackoffSpec backoff = job.getBackoff();
    if (backoff != null) {
      try {
        Expect.duration("first", backoff.getFirstMs(), 1);
        if (backoff.getMaxMs() != null) {
          Expect.duration("max", backoff.getMaxMs(), backoff.getFirstMs());
        }
      } catch (Refusal refusal) {
        throw refusal.under("backoff");
      }
    }
    Expect.withinLimit(
        "noRetryOn", job.getNoRetryOn().size(), MAX_EXIT_CODE + OUTCOMES.size(), "entries");
    for (String end : job.getNoRetryOn()) {
      if (EXIT_CODE.matcher(end).matches()
          ? Integer.parseInt(end) > MAX_EXIT_CODE
          : !OUTCOMES.contains(end)) {
        throw Expect.invalid(
            "noRetryOn",
            "expected an exit code from 1 to 255 or one of %s, found %s"
                .formatted(String.join(", ", OUTCOMES), Text.quote(end)));
      }
    }
  }
}
