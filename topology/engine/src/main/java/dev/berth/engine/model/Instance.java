package dev.berth.engine.model;

import dev.berth.avro.TaskState;
import dev.berth.avro.state.PastAttempt;
import dev.berth.avro.state.Step;
import org.jspecify.annotations.Nullable;

/** One numbered instance. Change it only through {@link Pool#change}. */
public final class Instance {
  // Durable.
  public final Job job;
  public final int id;

  /** The spec of its next attempt. */
  public Variant variant;

  public @Nullable Attempt attempt;
  public @Nullable Claim claim;
  public @Nullable PastAttempt last;
  public boolean succeeded;
  public boolean failed;
  public int failures;

  /** Failures since it last ran for long, which set the back-off. */
  public int streak;

  public long backoffUntilMs = Time.NONE;

  /** A drain has stopped it, and it is not yet healthy again. */
  public boolean moving;

  /** The number of the update that the next four fields belong to. */
  public int update;

  public Step step = Step.NONE;
  public @Nullable Variant target;

  /** Whether that update has touched it, and its spec until then: null if it was added. */
  public boolean touched;

  public @Nullable Variant before;

  Instance(Job job, int id, Variant variant) {
    this.job = job;
    this.id = id;
    this.variant = variant;
  }

  /** Gives it fresh retries and no back-off. */
  public void forgive() {
    failed = false;
    failures = 0;
    streak = 0;
    backoffUntilMs = Time.NONE;
  }

  public void leaveUpdate() {
    update = 0;
    step = Step.NONE;
    target = null;
    touched = false;
    before = null;
  }

  public TaskState state() {
    if (attempt != null) {
      if (attempt.stopping()) {
        return TaskState.STOPPING;
      }
      return attempt.startedMs == Time.NONE ? TaskState.STARTING : TaskState.RUNNING;
    }
    if (!job.instances.ids.contains(id)) {
      return TaskState.REMOVED;
    }
    if (succeeded || failed) {
      return succeeded ? TaskState.SUCCEEDED : TaskState.FAILED;
    }
    return job.verdict == null ? TaskState.WAITING : TaskState.REMOVED;
  }
}
