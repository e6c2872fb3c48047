package dev.berth.engine.model;

import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.state.Step;
import dev.berth.schemas.spec.IdSet;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** A job's current or last update. Each instance holds its own part in it. */
public final class Rollout {
  public static final int NO_BATCH = -1;

  private static final Comparator<Attempt> BY_HEALTH =
      Comparator.<Attempt>comparingLong(attempt -> attempt.healthySinceMs)
          .thenComparingLong(attempt -> attempt.id);

  // Durable.
  /** What users see, and the counts of the present direction. */
  public final UpdateStatus status;

  public final UpdatePolicy policy;

  /** What a rollback restores of the job itself. */
  public final JobSpec previousSpec;

  public final List<Variant> previousBase;

  /**
   * In a batch job, whose instances keep no record of it: the ids removed, and those with the
   * added.
   */
  public final String removed;

  public final String resized;

  public boolean backward;

  /** How many batches have begun, and the places left in the present one, or {@link #NO_BATCH}. */
  public int batches;

  public int places = NO_BATCH;
  public long progressMs;

  /** The next change has no room, or the job is held. */
  public boolean blocked;

  // Derived.
  public final IdSet toChange = new IdSet();
  public final IdSet changing = new IdSet();
  public final IdSet toAdd = new IdSet();
  public final IdSet added = new IdSet();
  public final IdSet touched = new IdSet();

  /** Healthy attempts whose watch is running. */
  public final TreeSet<Attempt> watched = new TreeSet<>(BY_HEALTH);

  /** Additions that have an attempt or a claim. */
  public int addedUnderWay;

  public Rollout(
      UpdateStatus status,
      UpdatePolicy policy,
      JobSpec previousSpec,
      List<Variant> previousBase,
      String removed,
      String resized) {
    this.resized = resized;
    this.status = status;
    this.policy = policy;
    this.previousSpec = previousSpec;
    this.previousBase = previousBase;
    this.removed = removed;
  }

  public UpdateStatus snapshot() {
    return new UpdateStatus(
        status.getNumber(),
        status.getState(),
        status.getVersion(),
        status.getTotal(),
        status.getDone(),
        status.getFailed(),
        status.getFailedInstance(),
        status.getFailedAttemptId(),
        status.getMessage());
  }

  /** The last size in the policy stands for all later batches. */
  public int batchSize(int batch) {
    List<Integer> sizes = policy.getBatch();
    return sizes.get(Math.min(batch, sizes.size() - 1));
  }

  public UpdateState state() {
    return status.getState();
  }

  public boolean moving() {
    return state() == UpdateState.ROLLING || state() == UpdateState.ROLLING_BACK;
  }

  public boolean open() {
    return moving() || state() == UpdateState.PAUSED;
  }

  /** Whether the attempt is one that this update is judging. */
  public boolean judges(Attempt attempt) {
    Instance instance = attempt.instance;
    return open()
        && instance.update == status.getNumber()
        && (instance.step == Step.CHANGING || instance.step == Step.ADDED)
        && attempt.variant == instance.variant;
  }

  /** Counts the attempt's instance as failed. Call it within {@link Pool#change}. */
  public void fail(Attempt attempt) {
    places += attempt.instance.step == Step.CHANGING ? 1 : 0;
    attempt.instance.step = Step.FAILED;
    status.setFailed(status.getFailed() + 1);
    status.setFailedInstance(attempt.instance.id);
    status.setFailedAttemptId(attempt.id);
  }

  void file(Instance instance, boolean in) {
    if (instance.update != status.getNumber()) {
      return;
    }
    Step step = instance.step;
    touched.set(instance.id, in && instance.touched);
    toChange.set(instance.id, in && step == Step.TO_CHANGE);
    changing.set(instance.id, in && step == Step.CHANGING);
    toAdd.set(instance.id, in && step == Step.TO_ADD);
    added.set(instance.id, in && step == Step.ADDED);
    Attempt attempt = instance.attempt;
    if (step == Step.ADDED && (attempt != null || instance.claim != null)) {
      addedUnderWay += in ? 1 : -1;
    }
    if (attempt != null && attempt.available()) {
      if (in && (step == Step.CHANGING || step == Step.ADDED)) {
        watched.add(attempt);
      } else {
        watched.remove(attempt);
      }
    }
  }
}
