package dev.berth.engine.updates;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.StopCause;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.state.Step;
import dev.berth.engine.jobs.Lifecycle;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.schemas.spec.CronSchedule;
import dev.berth.schemas.spec.IdSet;
import org.jspecify.annotations.Nullable;

/**
 * Enters an update's work list in its job's instances, for the {@link Updater} to carry out. A
 * rollback is a new work list, from the present specs to the earlier ones.
 */
public final class WorkLists {
  private final Pool pool;
  private final Journal journal;
  private final Lifecycle lifecycle;
  private final Replacements replacements;

  public WorkLists(Pool pool, Journal journal, Lifecycle lifecycle, Replacements replacements) {
    this.pool = pool;
    this.journal = journal;
    this.lifecycle = lifecycle;
    this.replacements = replacements;
  }

  /** Begins a work list. Removals happen at once, and so does a change to an idle instance. */
  void begin(Job job, Rollout rollout, UpdatePlan plan, UpdatePlan.InstanceSpecs wanted) {
    rollout.status.setTotal(plan.size());
    rollout.status.setDone(job.service() ? plan.remove().size() : plan.size());
    rollout.status.setFailed(0);
    rollout.batches = 0;
    rollout.places = Rollout.NO_BATCH;
    rollout.progressMs = pool.nowMs;
    if (!job.service()) {
      lifecycle.remove(job, plan.remove());
      lifecycle.include(job, plan.add());
      return;
    }
    for (int id : plan.remove()) {
      Instance instance = job.instances.get(id);
      enlist(rollout, instance, Step.DONE, null);
      pool.change(instance, () -> touch(instance, instance.variant));
    }
    lifecycle.remove(job, plan.remove());
    for (int id : plan.add()) {
      enlist(rollout, job.instances.get(id), Step.TO_ADD, wanted.specOf().apply(id));
    }
    for (int id : plan.change()) {
      Instance instance = job.instances.get(id);
      enlist(rollout, instance, Step.TO_CHANGE, wanted.specOf().apply(id));
      if (idle(instance)) {
        add(instance, instance.variant);
      }
    }
  }

  private void enlist(Rollout rollout, Instance instance, Step step, @Nullable Variant target) {
    pool.change(
        instance,
        () -> {
          if (instance.update != rollout.status.getNumber()) {
            instance.leaveUpdate();
            instance.update = rollout.status.getNumber();
          }
          instance.step = step;
          instance.target = target;
        });
  }

  static void touch(Instance instance, @Nullable Variant before) {
    if (!instance.touched) {
      instance.touched = true;
      instance.before = before;
    }
  }

  /** Whether a new spec would take nothing down, and lose no room that is kept. */
  static boolean idle(Instance instance) {
    return instance.claim == null && (instance.attempt == null || instance.attempt.stopping());
  }

  void add(Instance instance, @Nullable Variant before) {
    pool.change(
        instance,
        () -> {
          touch(instance, before);
          instance.variant = requireNonNull(instance.target);
          instance.step = Step.ADDED;
          instance.forgive();
        });
  }

  /** Turns the update round: each instance that it touched returns to its own earlier spec. */
  UpdatePlan rollBack(Job job, Rollout rollout, String why) {
    UpdatePlan.InstanceSpecs earlier;
    IdSet scope;
    IdSet failed = new IdSet();
    job.instances.forEachObject(
        rollout.touched, instance -> failed.set(instance.id, instance.step == Step.FAILED));
    if (job.service()) {
      IdSet pending =
          rollout
              .toChange
              .copy()
              .addAll(rollout.toAdd)
              .addAll(rollout.changing)
              .addAll(rollout.added);
      job.instances.forEachObject(
          pending, instance -> pool.change(instance, () -> instance.step = Step.NONE));
      scope = rollout.touched.copy();
      IdSet existed = new IdSet();
      job.instances.forEachObject(
          scope, instance -> existed.set(instance.id, instance.before != null));
      earlier = new UpdatePlan.InstanceSpecs(existed, id -> job.instances.get(id).before);
    } else {
      scope = IdSet.parse(rollout.resized);
      earlier = new UpdatePlan.InstanceSpecs(IdSet.parse(rollout.removed), job::variantOf);
    }
    UpdatePlan plan = UpdatePlan.between(UpdatePlan.InstanceSpecs.of(job), earlier, scope);
    job.base = rollout.previousBase;
    respec(job, rollout.previousSpec);
    journal.changed(job, JobChange.UPDATED, "", why);
    rollout.backward = true;
    rollout.status.setVersion(job.base.get(0).version);
    begin(job, rollout, plan, earlier);
    enter(job, rollout, UpdateState.ROLLING_BACK, why);
    if (job.service() && !job.paused()) {
      restoreThoseDown(job, rollout, plan.change(), failed);
    }
    return plan;
  }

  /**
   * A rollback begins with what is down already, and keeps the room that a failure has just freed.
   */
  private void restoreThoseDown(Job job, Rollout rollout, IdSet changes, IdSet failed) {
    int stops = rollout.batchSize(0);
    for (int id : changes) {
      Instance instance = job.instances.get(id);
      Attempt attempt = instance.attempt;
      Variant target = requireNonNull(instance.target);
      boolean restore;
      if (attempt != null && !attempt.stopping()) {
        restore = !attempt.available() && stops-- > 0;
      } else {
        restore =
            instance.claim != null
                || (attempt == null
                    && failed.contains(id)
                    && !job.atMaxRunning()
                    && Caps.block(job, target.request()) == null);
      }
      if (restore
          && replacements.replace(
              instance, target, StopCause.UPDATED, "replaced by version " + target.version)) {
        add(instance, instance.before);
      }
    }
  }

  void respec(Job job, JobSpec bare) {
    if (bare.getCron() != null && !bare.getCron().equals(job.spec.getCron())) {
      job.nextRunMs = CronSchedule.of(bare.getCron()).nextAfterMs(pool.nowMs);
    }
    pool.respec(job, bare);
  }

  void enter(Job job, Rollout rollout, UpdateState state, String message) {
    rollout.status.setState(state);
    rollout.status.setMessage(message);
    UpdateStatus status = rollout.snapshot();
    journal.event(job, null, event -> event.setUpdate(status));
    pool.changes.touch(job);
  }
}
