package dev.berth.engine.jobs;

import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Time;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import org.jspecify.annotations.Nullable;

/** What the end of an attempt means for its instance: success, a failure, or neither. */
final class Ending {
  private static final long FIRST_BACKOFF_MS = 1_000;
  private static final long LONGEST_BACKOFF_MS = 300_000;
  private static final long RUN_THAT_RESETS_MS = 300_000;

  private final Attempt attempt;
  private final Instance instance;
  private final Job job;
  private final Outcome outcome;
  private final @Nullable Integer exitCode;
  private final boolean success;
  private final boolean fault;

  /** Whether the gang is below its minimum without this attempt. */
  private final boolean breaksGang;

  Ending(Attempt attempt, Outcome outcome, @Nullable Integer exitCode) {
    this.attempt = attempt;
    this.instance = attempt.instance;
    this.job = instance.job;
    this.outcome = outcome;
    this.exitCode = exitCode;
    // A task that finished just as its stop was ordered has done its work, and must not run again.
    this.success = !job.service() && outcome == Outcome.EXITED && exitCode != null && exitCode == 0;
    this.fault =
        !success && (attempt.stopping() ? attempt.stopCause == StopCause.TIME_LIMIT : ownFault());
    int others = job.instances.running.size() - (attempt.stopping() ? 0 : 1);
    this.breaksGang =
        job.gang.binding() && others + job.instances.succeeded.size() < job.gang.min();
  }

  private boolean ownFault() {
    return outcome != Outcome.LOST && outcome != Outcome.DISCONNECTED && outcome != Outcome.STOPPED;
  }

  /**
   * Whether it counts as a failure. One break of a gang is one failure, however many members die.
   */
  boolean judge() {
    return fault && !(breaksGang && job.gang.charged);
  }

  /** Changes the instance accordingly. Call it within {@link Pool#change}. */
  void apply(long nowMs) {
    instance.succeeded = success;
    if (attempt.startedMs != Time.NONE && nowMs - attempt.startedMs >= RUN_THAT_RESETS_MS) {
      instance.streak = 0;
    }
    if (!fault) {
      return;
    }
    if (job.rollout != null && job.rollout.judges(attempt)) {
      job.rollout.fail(attempt);
    }
    instance.failures++;
    if (breaksGang && !job.gang.charged) {
      job.gang.charged = true;
      job.gang.failures++;
    }
    if (!job.service()
        && (breaksGang ? job.gang.failures : instance.failures) > job.spec.getRetries()) {
      instance.failed = true;
    } else if (attempt.variant == instance.variant) {
      long backoffMs = FIRST_BACKOFF_MS << Math.min(instance.streak++, 20);
      instance.backoffUntilMs = nowMs + Math.min(backoffMs, LONGEST_BACKOFF_MS);
    }
  }

  String describe(String detail) {
    if (!detail.isEmpty()) {
      return detail;
    }
    if (attempt.stopCause != null && outcome != Outcome.EXITED) {
      return attempt.stopCause == StopCause.TIME_LIMIT
          ? "passed its time limit of " + Durations.format(attempt.variant.task().getTimeLimitMs())
          : "was stopped (" + Codes.of(attempt.stopCause) + ")";
    }
    return switch (outcome) {
      case EXITED -> exitCode == null ? "exited" : "exited with code " + exitCode;
      case START_FAILED -> "could not be started";
      case OUT_OF_MEMORY -> "used more memory than it asked for";
      case UNHEALTHY -> "failed its health checks";
      case DISCONNECTED -> "was stopped while its node was cut off";
      case STOPPED -> "was stopped by its agent";
      case LOST, UNKNOWN -> "was lost";
    };
  }
}
