package dev.berth.engine.reasons;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.state.PastAttempt;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Ids;
import java.util.HashMap;
import java.util.Map;

/**
 * How long tasks are likely to run, by their job's own instances, their user's last jobs or their
 * limit.
 */
final class RunForecast {
  private final Pool pool;
  private final Map<Variant, Long> durationsMs = new HashMap<>();

  RunForecast(Pool pool) {
    this.pool = pool;
  }

  /** {@link Time#NEVER} for a service, or if nothing is known. */
  private long durationMs(Variant variant) {
    return durationsMs.computeIfAbsent(
        variant,
        unused -> {
          Job job = variant.job;
          Ids succeeded = job.instances.succeeded();
          if (job.service()) {
            return Time.NEVER;
          }
          if (!succeeded.isEmpty()) {
            PastAttempt last = requireNonNull(job.instances.get(succeeded.end() - 1).last());
            return Math.max(1, last.getEndedMs() - last.getPlacedMs());
          }
          return requireNonNullElse(
              pool.runTimesOf(job.spec().getUser()).predictMs(variant.shape().needs.durationMs()),
              Time.NEVER);
        });
  }

  long endMs(Variant variant, long startMs) {
    return Math.min(
        Time.after(startMs, Time.orNull(durationMs(variant))),
        variant.job.service() ? Time.NEVER : variant.shape().endsBy(startMs));
  }

  /** One that has outrun its forecast is taken to be half way through. */
  long endMs(Attempt attempt) {
    long nowMs = pool.nowMs();
    if (attempt.stopping()) {
      return attempt.leaving() ? Math.max(nowMs, attempt.endsByMs()) : Time.NEVER;
    }
    long endMs = endMs(attempt.variant, attempt.placedMs);
    return endMs >= nowMs
        ? endMs
        : Math.max(nowMs, Math.min(attempt.endsByMs(), 2 * nowMs - attempt.placedMs));
  }

  /** When a job will have ended, if all of it runs already. */
  long endMs(Job job) {
    if (job.service() || job.schedule() != null || job.instances.waiting() > 0) {
      return Time.NEVER;
    }
    pool.effort.spend(job.instances.running().size());
    return job.instances.running().stream()
        .mapToLong(id -> endMs(job.instances.attemptOf(id)))
        .max()
        .orElse(pool.nowMs());
  }
}
