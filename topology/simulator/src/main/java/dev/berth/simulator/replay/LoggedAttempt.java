package dev.berth.simulator.replay;

import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt as the log shows it. */
final class LoggedAttempt {
  /** A report that it runs, so long after its placement. */
  record Health(long afterMs, boolean healthy) {}

  final LoggedJob job;
  final long placedMs;
  final List<Health> reports = new ArrayList<>(1);
  long stoppingMs = NodeSpec.NEVER;
  long endedMs = NodeSpec.NEVER;
  @Nullable StopCause stopCause;
  @Nullable Outcome outcome;
  @Nullable Integer exitCode;
  boolean lostWithNode;

  /** Whether an attempt of the replay has taken its place. */
  boolean mirrored;

  /** When it was last known to be at work. */
  long workedUntilMs = NodeSpec.NEVER;

  LoggedAttempt(LoggedJob job, long placedMs) {
    this.job = job;
    this.placedMs = placedMs;
  }

  /** Whether its end was its own, and not one that other settings might have spared it. */
  boolean conclusive() {
    return outcome == Outcome.EXITED
        || stopCause == StopCause.TIME_LIMIT
        || (outcome != null && stopCause == null && !lostWithNode);
  }

  /** Whether the log shows how long it takes if it is left alone. */
  boolean ranOut() {
    return conclusive() && (stopCause == null || outcome == Outcome.EXITED);
  }

  boolean accident() {
    return outcome == Outcome.LOST || outcome == Outcome.DISCONNECTED || outcome == Outcome.STOPPED;
  }

  long heldMs() {
    return endedMs - placedMs;
  }

  long workedMs() {
    return Math.max(0, workedUntilMs - placedMs);
  }

  boolean liveBefore(long timeMs) {
    return placedMs < timeMs && endedMs >= timeMs;
  }
}
