package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Expose;
import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.state.Step;
import dev.berth.avro.state.StoredRollout;
import dev.berth.schemas.spec.Ids;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Transitions of an update, and of each instance's part in it. */
public final class RolloutWriter {
  private final Pool pool;
  private final JobWriter jobs;
  private final InstanceWriter instances;

  RolloutWriter(Pool pool, JobWriter jobs, InstanceWriter instances) {
    this.pool = pool;
    this.jobs = jobs;
    this.instances = instances;
  }

  private StoredRollout edit(Rollout rollout) {
    pool.changes.save(rollout.job);
    return rollout.stored;
  }

  /** Gives the job a new spec, and an update that remembers the old one. */
  public Rollout begin(
      Job job, JobSpec bare, List<Variant> base, UpdatePolicy policy, int version) {
    UpdateStatus status = new UpdateStatus();
    status.setNumber(job.rollout == null ? 1 : job.rollout.number() + 1);
    status.setVersion(version);
    status.setState(UpdateState.ROLLING);
    StoredRollout stored = new StoredRollout();
    stored.setStatus(status);
    stored.setPolicy(policy);
    stored.setPreviousSpec(job.spec());
    stored.setPreviousBase(Variant.indexes(job.base));
    stored.setRemoved("");
    stored.setResized("");
    if (job.hasTasksInStatus()) {
      pool.changes.publishTasks(job);
    }
    Rollout rollout = attach(job, stored);
    jobs.respec(job, bare, base);
    return rollout;
  }

  /** Begins an update that changes no spec. A rollback of it undoes the update before it. */
  public Rollout beginRestart(Job job, UpdatePolicy policy) {
    Rollout last = job.rollout;
    if (last == null || last.state() == UpdateState.ROLLED_BACK) {
      return begin(job, job.spec(), job.base, policy, job.base.get(0).version);
    }
    Ids touched = last.touched.copy();
    begin(job, job.spec(), job.base, policy, job.base.get(0).version);
    StoredRollout stored = job.stored.getRollout();
    stored.setPreviousSpec(last.stored.getPreviousSpec());
    stored.setPreviousBase(last.stored.getPreviousBase());
    Rollout rollout = attach(job, stored);
    job.instances.forEachObject(
        touched,
        instance ->
            instances.change(
                instance,
                () -> {
                  instance.update = rollout.number();
                  instance.step = Step.NONE;
                  instance.target = null;
                }));
    return rollout;
  }

  Rollout attach(Job job, StoredRollout stored) {
    job.stored.setRollout(stored);
    job.rollout = new Rollout(job, stored);
    return job.rollout;
  }

  /** Remembers how a batch job was resized, for a rollback. */
  public void resized(Rollout rollout, Ids added, Ids removed) {
    edit(rollout).setRemoved(removed.toString());
    edit(rollout).setResized(added.copy().addAll(removed).toString());
  }

  /** Gives the job its earlier spec again, with this route until the rollback is through. */
  public void turnBack(Rollout rollout, @Nullable Expose route) {
    JobSpec earlier = JobSpecs.copy(rollout.previousSpec());
    earlier.setExpose(route);
    jobs.respec(rollout.job, earlier, rollout.previousBase);
    edit(rollout).setBackward(true);
    edit(rollout).getStatus().setVersion(rollout.previousBase.get(0).version);
  }

  /** Starts the counts of a work list, some of which may be done at once. */
  public void beginList(Rollout rollout, int total, int done) {
    StoredRollout stored = edit(rollout);
    stored.getStatus().setTotal(total);
    stored.getStatus().setDone(done);
    stored.getStatus().setFailed(0);
    stored.setBatches(0);
    stored.setPlaces(Rollout.NO_BATCH);
    progressed(rollout);
  }

  public void enter(Rollout rollout, UpdateState state, String message) {
    if (state == UpdateState.ROLLED_BACK
        && !Objects.equals(rollout.job.spec().getExpose(), rollout.previousSpec().getExpose())) {
      turnBack(rollout, rollout.previousSpec().getExpose());
    }
    rollout.stored.getStatus().setState(state);
    rollout.stored.getStatus().setMessage(message);
    pool.changes.touch(rollout.job);
  }

  /** Starts the clock of its deadline again. */
  public void progressed(Rollout rollout) {
    edit(rollout).setProgressMs(pool.nowMs());
  }

  public void setBlocked(Rollout rollout, boolean blocked) {
    if (blocked != rollout.blocked()) {
      rollout.stored.setBlocked(blocked);
      pool.changes.touch(rollout.job);
    }
  }

  public void closeBatch(Rollout rollout) {
    rollout.stored.setPlaces(Rollout.NO_BATCH);
    pool.changes.touch(rollout.job);
  }

  /** Puts an instance on the work list. */
  public void enlist(Rollout rollout, Instance instance, Step step, @Nullable Variant target) {
    instances.change(
        instance,
        () -> {
          if (!instance.inUpdate()) {
            instance.leaveUpdate();
            instance.update = rollout.number();
          }
          instance.step = step;
          instance.target = target;
        });
  }

  /** Takes an instance's open step off the work list. The update still remembers touching it. */
  public void dropStep(Instance instance) {
    instances.change(instance, () -> instance.step = Step.NONE);
  }

  /** Has an open update watch an instance that a node has brought, as one of its own additions. */
  public void join(Instance instance) {
    Rollout rollout = instance.job.rollout;
    if (rollout != null && rollout.open()) {
      enlist(rollout, instance, Step.TO_ADD, instance.variant);
      add(instance, null);
      UpdateStatus status = edit(rollout).getStatus();
      status.setTotal(status.getTotal() + 1);
    }
  }

  /** An instance that goes with its node leaves the update nothing to do. */
  public void leave(Instance instance) {
    if (instance.inUpdate()) {
      Rollout rollout = requireNonNull(instance.job.rollout);
      if (rollout.open() && !Set.of(Step.NONE, Step.DONE, Step.FAILED).contains(instance.step)) {
        UpdateStatus status = edit(rollout).getStatus();
        status.setDone(status.getDone() + 1);
      }
      instances.change(instance, instance::leaveUpdate);
    }
  }

  /** Notes that the update removes the instance from its job. */
  public void removed(Rollout rollout, Instance instance) {
    enlist(rollout, instance, Step.DONE, null);
    instances.change(instance, () -> touch(instance, instance.variant));
  }

  /**
   * Gives an instance its target spec outside any batch, since that takes nothing down.
   *
   * @param before its spec until now, or null if it is new
   */
  public void add(Instance instance, @Nullable Variant before) {
    instances.change(
        instance,
        () -> {
          touch(instance, before);
          instance.variant = instance.target();
          instance.step = Step.ADDED;
          instance.forgive();
        });
  }

  /** Counts an instance that is being replaced into the present batch, or begins one with it. */
  public void changing(Rollout rollout, Instance instance, Variant before) {
    instances.change(
        instance,
        () -> {
          touch(instance, before);
          instance.step = Step.CHANGING;
          instance.forgive();
        });
    StoredRollout stored = edit(rollout);
    if (!rollout.inBatch()) {
      stored.setPlaces(rollout.batchSize());
      stored.setBatches(stored.getBatches() + 1);
    }
    stored.setPlaces(stored.getPlaces() - 1);
    progressed(rollout);
  }

  /**
   * Puts an instance back on the work list, since its replacement is gone through no fault of its
   * own.
   */
  public void changeAgain(Instance instance) {
    Rollout rollout = instance.job.rollout;
    if (rollout != null && rollout.open() && rollout.changing.contains(instance.id)) {
      instances.change(instance, () -> instance.step = Step.TO_CHANGE);
      edit(rollout).setPlaces(rollout.stored.getPlaces() + 1);
    }
  }

  /** An instance that may not run for now has its new spec, and its batch need not wait for it. */
  public void spare(Instance instance) {
    if (instance.inUpdate() && instance.step == Step.CHANGING) {
      instances.change(instance, () -> instance.step = Step.ADDED);
    }
  }

  private static void touch(Instance instance, @Nullable Variant before) {
    if (!instance.touched) {
      instance.touched = true;
      instance.before = before;
    }
  }

  /** The instance has stayed healthy through its watch. */
  public void done(Rollout rollout, Instance instance) {
    instances.change(instance, () -> instance.step = Step.DONE);
    UpdateStatus status = edit(rollout).getStatus();
    status.setDone(status.getDone() + 1);
    progressed(rollout);
  }

  /** Counts the attempt's instance as failed, if an update is judging it. */
  public void fail(Attempt attempt) {
    Rollout rollout = attempt.job().rollout;
    if (rollout == null || !rollout.judges(attempt)) {
      return;
    }
    Instance instance = attempt.instance;
    StoredRollout stored = edit(rollout);
    stored.setPlaces(stored.getPlaces() + (instance.step == Step.CHANGING ? 1 : 0));
    instances.change(instance, () -> instance.step = Step.FAILED);
    stored.getStatus().setFailed(stored.getStatus().getFailed() + 1);
    stored.getStatus().setFailedInstance(instance.id);
    stored.getStatus().setFailedAttemptId(attempt.id);
  }
}
