package dev.berth.simulator.check;

import dev.berth.avro.Placement;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An attempt as its placement and the events describe it. It counts against its queue and user
 * until it has ended, and against its node until its placement is gone.
 */
final class KnownAttempt {
  final KnownJob job;
  Placement placement;
  final Map<String, Long> resources;
  final long placedMs;
  @Nullable StopCause stopCause;
  long stoppedMs;
  long startedMs;
  long healthySinceMs;

  /** Its agent has the order to stop it, which may not come before {@link #toldNotBeforeMs}. */
  boolean told;

  long toldNotBeforeMs;
  boolean reportedPreparing;
  boolean reportedRunning;
  boolean healthy;
  boolean crashed;
  boolean nodeWasLost;
  boolean ended;

  KnownAttempt(KnownJob job, Placement placement, long placedMs) {
    this.job = job;
    this.placement = placement;
    this.resources = FreeRoom.needs(placement.getTask());
    this.placedMs = placedMs;
  }

  long id() {
    return placement.getAttemptId();
  }

  String node() {
    return placement.getNode();
  }

  TaskSpec task() {
    return placement.getTask();
  }

  KnownInstance instance() {
    return job.instance(placement.getInstance());
  }

  boolean isStopping() {
    return stopCause != null;
  }

  boolean serves() {
    return healthy && !isStopping();
  }

  @Override
  public String toString() {
    return "attempt %d (%s/%d on %s)".formatted(id(), job, placement.getInstance(), node());
  }
}
