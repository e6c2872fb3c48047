package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.output.AttemptLog;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.link.NodeWork;
import dev.berth.schemas.spec.Limits;
import org.jspecify.annotations.Nullable;

/** An attempt, and what is still owed for it. */
final class OpenAttempt {
  final NodeAttempt attempt;
  final RecordedAttempt recorded;
  final AttemptLog log;
  boolean wrappedUp;
  boolean shipping;
  boolean shipped;

  /** Its tombstone has come. */
  boolean acknowledged;

  /** The latest placement with its id is its own. */
  boolean placed;

  OpenAttempt(NodeAttempt attempt, AttemptLog log, boolean placed) {
    this.attempt = attempt;
    this.recorded = attempt.recorded();
    this.log = log;
    this.placed = placed;
  }

  /** Whether a placement with this attempt's id is its own, and not that of a namesake. */
  boolean isPlacedBy(Placement placement, long brokerTimeMs) {
    if (recorded.placedMs() != 0 && placement.getPlacedMs() != 0) {
      return recorded.placedMs() == placement.getPlacedMs();
    }
    // The scheduler may no longer know the job of an attempt that it gave up long ago.
    if (placement.getJob().isEmpty()) {
      return true;
    }
    long brokerAheadMs = Math.max(0, brokerTimeMs - System.currentTimeMillis());
    boolean placedAfterItsExit =
        recorded.status().exitCode() != null
            && placement.getPlacedMs()
                > recorded.files().lastChangedMs() + brokerAheadMs + Limits.CLOCK_SKEW_MS;
    AttemptRecord record = recorded.record();
    return !placedAfterItsExit
        && record.job().equals(placement.getJob())
        && record.jobId() == placement.getJobId()
        && record.instance() == placement.getInstance();
  }

  /** Takes the time from its own placement, if the first one had none. */
  void learnPlacedMs(long placedMs) {
    if (recorded.placedMs() == 0 && placedMs != 0) {
      // A status file that is there too early keeps the task from starting.
      if (recorded.hasStarted() || attempt.hasEnded()) {
        recorded.note("placed " + placedMs);
      } else {
        recorded.status().apply("placed " + placedMs);
      }
    }
  }

  /** Whether it may be running yet, and writing output, for the original of this directory. */
  boolean mayRunElsewhere() {
    return recorded.status().inherited() && recorded.status().exitCode() == null;
  }

  @Nullable TaskReport takeReport(NodeWork.Scope scope) {
    boolean repeat =
        attempt.hasEnded()
            ? scope != NodeWork.Scope.CHANGES && !acknowledged
            : scope == NodeWork.Scope.COMPLETE;
    TaskReport report = attempt.hasChanged() || repeat ? attempt.takeReport() : null;
    if (report == null
        || report.getOutcome() == null
        || report.getOutcome() == Outcome.LOST
        || recorded.placedMs() != 0
        || placed) {
      return report;
    }
    // By its id alone, this end could be credited to another attempt. It is held back until the
    // placement has been seen, and the attempt is listed meanwhile, so as not to count as lost.
    report.setOutcome(null);
    report.setExitCode(null);
    report.setUsage(null);
    report.setMessage("");
    return scope == NodeWork.Scope.COMPLETE && !acknowledged ? report : null;
  }
}
