package dev.berth.agent;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import org.jspecify.annotations.Nullable;

/** An attempt, and what is still owed for it. */
final class OpenAttempt {
  final Attempt attempt;
  final AttemptLog log;
  boolean wrappedUp;
  boolean shipping;
  boolean shipped;

  /** Its tombstone has come. */
  boolean acknowledged;

  /** The latest placement with its id is its own. */
  boolean placed;

  OpenAttempt(Attempt attempt, AttemptLog log, boolean placed) {
    this.attempt = attempt;
    this.log = log;
    this.placed = placed;
  }

  void stop() {
    attempt.stop(Outcome.STOPPED, "", attempt.record().stopGraceMs());
  }

  @Nullable TaskReport takeReport(Heartbeats.Scope scope) {
    boolean repeat =
        attempt.hasEnded()
            ? scope != Heartbeats.Scope.CHANGES && !acknowledged
            : scope == Heartbeats.Scope.COMPLETE;
    TaskReport report = attempt.hasChanged() || repeat ? attempt.takeReport() : null;
    if (report == null
        || report.getOutcome() == null
        || report.getOutcome() == Outcome.LOST
        || attempt.placedMs() != 0
        || placed) {
      return report;
    }
    // By its id alone, this end could be credited to another attempt. It is held back until the
    // placement has been seen, and the attempt is listed meanwhile, so as not to count as lost.
    report.setOutcome(null);
    report.setExitCode(null);
    report.setMessage("");
    return scope == Heartbeats.Scope.COMPLETE && !acknowledged ? report : null;
  }
}
