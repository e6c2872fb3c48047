package dev.berth.engine.jobs;

import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.avro.state.PastAttempt;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Claim;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Retries;
import org.jspecify.annotations.Nullable;

/** What the end of an attempt means for its instance: success, a failure, or neither. */
final class AttemptEnd {

  private static final long RUN_THAT_RESETS_MS = 300_000;

  private final Attempt attempt;
  private final Instance instance;
  private final Job job;
  private final Outcome outcome;
  private final @Nullable Integer exitCode;
  private final boolean success;
  private final boolean fault;

  private final boolean outgoing;

  /** Whether {@code noRetryOn} lists this end. */
  private final boolean hopeless;

  /** The gang that is below its minimum without this attempt. */
  private final @Nullable Gang broken;

  private final boolean failure;

  AttemptEnd(Attempt attempt, Outcome outcome, @Nullable Integer exitCode) {
    this.attempt = attempt;
    this.instance = attempt.instance;
    this.job = instance.job;
    this.outcome = outcome;
    this.exitCode = exitCode;
    outgoing = attempt.outgoing();
    // A task that finished just as its stop was ordered has done its work, and must not run again.
    success = !job.service() && outcome == Outcome.EXITED && exitCode != null && exitCode == 0;
    fault =
        !success
            && !outgoing
            && (attempt.stopping() ? attempt.stopCause() == StopCause.TIME_LIMIT : ownFault());
    hopeless = fault && Retries.rulesOut(job.spec(), outcome, attempt.stopCause(), exitCode);
    Gang gang = job.bindingGang();
    broken = gang != null && gang.spareMembers() < (attempt.stopping() ? 0 : 1) ? gang : null;
    failure = fault && !(broken != null && broken.charged());
  }

  private boolean ownFault() {
    return outcome != Outcome.LOST && outcome != Outcome.DISCONNECTED && outcome != Outcome.STOPPED;
  }

  /**
   * Whether it counts as a failure. One break of a gang is one failure, however many members die.
   */
  boolean failure() {
    return failure;
  }

  void apply(Writers write, PastAttempt past) {
    long nowMs = past.getEndedMs();
    if (fault) {
      write.rollouts.fail(attempt);
    }
    write.attempts.end(attempt, past, success, failure);
    if (success) {
      write.dependencies.succeeded(instance);
    }
    boolean ranLong =
        attempt.startedMs() != Time.NONE && nowMs - attempt.startedMs() >= RUN_THAT_RESETS_MS;
    if (ranLong && !outgoing && (instance.streak() > 0 || !instance.failedOn().isEmpty())) {
      write.instances.endStreak(instance);
    }
    if (!fault) {
      return;
    }
    write.instances.failedOn(instance, attempt.node);
    if (broken != null && failure) {
      write.gangs.charge(broken);
    }
    int spent = broken != null ? broken.failures() : instance.failures() + 1;
    boolean last = !job.service() && (hopeless || spent > job.spec().getRetries());
    write.instances.countFailure(instance, last);
    if (!last && attempt.variant == instance.variant()) {
      write.instances.backOff(instance, nowMs + Retries.backoffMs(job.spec(), instance.streak()));
      if (keepsRoom()) {
        write.instances.setClaim(instance, Claim.of(attempt.spot(), instance.backoffUntilMs()));
      }
    }
  }

  /** A service that crashes is coming back, so waiting work must not take its room meanwhile. */
  private boolean keepsRoom() {
    Node node = attempt.node;
    return job.service()
        && job.verdict() == null
        && !job.paused()
        && job.instances.ids().contains(instance.id)
        && instance.claim() == null
        && instance.serving() == null
        && node.open()
        && attempt.variant.shape().matches(node)
        && node.roomFor(Time.NONE).fitsOn(attempt.request(), attempt.devices);
  }

  String describe(String detail) {
    String cause = detail.isEmpty() ? usualWords() : detail;
    return hopeless && instance.failures() < job.spec().getRetries()
        ? cause + "; noRetryOn rules out another try"
        : cause;
  }

  private String usualWords() {
    if (attempt.stopCause() != null && outcome != Outcome.EXITED) {
      Long limitMs = attempt.variant.task().getTimeLimitMs();
      return attempt.stopCause() == StopCause.TIME_LIMIT
          ? "passed its time limit" + (limitMs == null ? "" : " of " + Durations.format(limitMs))
          : "was stopped (" + Codes.of(attempt.stopCause()) + ")";
    }
    return switch (outcome) {
      case EXITED ->
          exitCode == null
              ? "exited"
              : success ? "exited with code 0" : "exited with code " + exitCode;
      case START_FAILED -> "could not be started";
      case OUT_OF_MEMORY -> "used more memory than it asked for";
      case BAD_RESULT -> "left a result that cannot be passed on";
      case UNHEALTHY -> "failed its health checks";
      case DISCONNECTED -> "was stopped while its node was cut off";
      case STOPPED -> "was stopped by its agent";
      case LOST, UNKNOWN -> "was lost";
    };
  }
}
