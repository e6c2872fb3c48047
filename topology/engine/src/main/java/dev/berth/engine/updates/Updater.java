package dev.berth.engine.updates;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.StopCause;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.state.PastAttempt;
import dev.berth.avro.state.Step;
import dev.berth.engine.jobs.Lifecycle;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.CronSchedule;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.IdSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries a work list out, step by step. It knows one direction: a rollback is a new work list,
 * from the present specs to the earlier ones. A step costs time by the instances that it touches.
 */
public final class Updater {
  private final Pool pool;
  private final Journal journal;
  private final Lifecycle lifecycle;
  private final Replacements replacements;

  public Updater(Pool pool, Journal journal, Lifecycle lifecycle, Replacements replacements) {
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

  private static void touch(Instance instance, @Nullable Variant before) {
    if (!instance.touched) {
      instance.touched = true;
      instance.before = before;
    }
  }

  /** Whether a new spec would take nothing down, and lose no room that is kept. */
  private static boolean idle(Instance instance) {
    return instance.claim == null && (instance.attempt == null || instance.attempt.stopping());
  }

  private void add(Instance instance, @Nullable Variant before) {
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
    int stops = batchSize(rollout, 0);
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

  /** Takes every step that is possible now. Returns when time alone makes another possible. */
  public long advance(Job job) {
    Rollout rollout = job.rollout;
    if (rollout == null || !rollout.open()) {
      return Time.NEVER;
    }
    boolean wasBlocked = rollout.blocked;
    rollout.blocked = false;
    if (job.verdict != null) {
      enter(job, rollout, UpdateState.ABORTED, "the job is " + Codes.of(job.verdict));
      return Time.NEVER;
    }
    while (watchEndMs(rollout) <= pool.nowMs) {
      Instance instance = rollout.watched.first().instance;
      pool.change(instance, () -> instance.step = Step.DONE);
      rollout.status.setDone(rollout.status.getDone() + 1);
      rollout.progressMs = pool.nowMs;
    }
    if (rollout.moving() && rollout.status.getFailed() > rollout.policy.getMaxFailures()) {
      fail(job, rollout, describeFailure(job, rollout));
    } else if (rollout.moving()) {
      step(job, rollout);
    }
    if (deadlineMs(job, rollout) <= pool.nowMs) {
      fail(job, rollout, "no progress for " + Durations.format(rollout.policy.getDeadlineMs()));
    }
    if (!job.service()) {
      // A batch job has nothing to watch, and may be about to end.
      conclude(job);
    }
    if (rollout.blocked != wasBlocked) {
      pool.changes.touch(job);
    }
    return rollout.open() ? Math.min(watchEndMs(rollout), deadlineMs(job, rollout)) : Time.NEVER;
  }

  private static long watchEndMs(Rollout rollout) {
    return rollout.watched.isEmpty()
        ? Time.NEVER
        : rollout.watched.first().healthySinceMs + rollout.policy.getWatchMs();
  }

  private static long deadlineMs(Job job, Rollout rollout) {
    return rollout.moving() && !job.held
        ? Time.after(rollout.progressMs, rollout.policy.getDeadlineMs())
        : Time.NEVER;
  }

  private static String describeFailure(Job job, Rollout rollout) {
    Instance instance = job.instances.get(rollout.status.getFailedInstance());
    PastAttempt last = instance.last;
    String cause =
        last != null && last.getId() == rollout.status.getFailedAttemptId()
            ? last.getMessage()
            : "turned unhealthy";
    return "%s failed, and maxFailures is %d; instance %d: %s"
        .formatted(
            Words.count(rollout.status.getFailed(), "instance"),
            rollout.policy.getMaxFailures(),
            instance.id,
            cause);
  }

  private void fail(Job job, Rollout rollout, String why) {
    rollout.blocked = false;
    if (rollout.backward) {
      enter(job, rollout, UpdateState.FAILED, "the rollback failed too: " + why);
    } else if (rollout.policy.getRollback()) {
      rollBack(job, rollout, why);
    } else {
      enter(job, rollout, UpdateState.FAILED, why);
    }
  }

  private void step(Job job, Rollout rollout) {
    if (!changeInBatches(job, rollout)) {
      return;
    }
    // An instance that is still to be stopped cannot come back yet.
    if (!rollout.toAdd.isEmpty() && job.instances.unwanted.isEmpty()) {
      IdSet additions = rollout.toAdd.copy();
      job.instances.forEachObject(additions, instance -> add(instance, null));
      lifecycle.include(job, additions);
      rollout.progressMs = pool.nowMs;
    }
  }

  /** Ends the update if all that is left is additions which a pass has found no room for. */
  public void conclude(Job job) {
    Rollout rollout = job.rollout;
    if (rollout == null
        || !concluding(job, rollout)
        || (!rollout.added.isEmpty() && pool.placementDue)) {
      return;
    }
    String left =
        rollout.added.isEmpty() ? "" : Words.instances(rollout.added) + " waiting for room";
    String why = rollout.backward ? rollout.status.getMessage() : "";
    enter(
        job,
        rollout,
        rollout.backward ? UpdateState.ROLLED_BACK : UpdateState.DONE,
        why.isEmpty() || left.isEmpty() ? why + left : why + "; " + left);
  }

  private static boolean concluding(Job job, Rollout rollout) {
    return rollout.moving()
        && rollout.status.getFailed() <= rollout.policy.getMaxFailures()
        && rollout.toChange.isEmpty()
        && rollout.changing.isEmpty()
        && rollout.toAdd.isEmpty()
        && rollout.addedUnderWay == 0
        && (rollout.added.isEmpty() || !job.paused());
  }

  /** Whether the job's update depends on what the next pass finds. */
  public static boolean awaitsPass(Job job) {
    return job.rollout != null
        && (job.rollout.blocked || bringsBack(job.rollout) || concluding(job, job.rollout));
  }

  /** Returns true once every change is through. */
  private boolean changeInBatches(Job job, Rollout rollout) {
    while (true) {
      boolean batchOver =
          rollout.changing.isEmpty() && (rollout.places == 0 || rollout.toChange.isEmpty());
      if (batchOver && rollout.places != Rollout.NO_BATCH && !closeBatch(job, rollout)) {
        return false;
      }
      if (rollout.toChange.isEmpty()) {
        return rollout.changing.isEmpty();
      }
      Instance instance = job.instances.get(rollout.toChange.first());
      if (idle(instance)) {
        add(instance, instance.variant);
      } else if (rollout.places == 0
          || !withinBudget(job, rollout, instance)
          || !change(job, rollout, instance)) {
        return false;
      }
    }
  }

  private boolean closeBatch(Job job, Rollout rollout) {
    rollout.places = Rollout.NO_BATCH;
    boolean more = !rollout.toChange.isEmpty() || !rollout.toAdd.isEmpty();
    if (more && rollout.policy.getPauseAfterBatch() && !rollout.backward) {
      enter(job, rollout, UpdateState.PAUSED, "paused after batch " + rollout.batches);
    } else if (more) {
      enter(job, rollout, rollout.state(), rollout.status.getMessage());
    }
    pool.changes.touch(job);
    return rollout.moving();
  }

  private static int batchSize(Rollout rollout, int batch) {
    List<Integer> sizes = rollout.policy.getBatch();
    return sizes.get(Math.min(batch, sizes.size() - 1));
  }

  /**
   * What a drain has down counts against the update too, and in a rollback what it is bringing
   * back.
   */
  private boolean withinBudget(Job job, Rollout rollout, Instance next) {
    Instances instances = job.instances;
    int batch =
        batchSize(
            rollout, rollout.places == Rollout.NO_BATCH ? rollout.batches : rollout.batches - 1);
    int notUp = rollout.changing.size() + rollout.addedUnderWay - rollout.watched.size();
    if (rollout.backward && (notUp >= batch || (bringsBack(rollout) && pool.placementDue))) {
      return false;
    }
    if (instances.moving == 0 || next.attempt == null || !next.attempt.available()) {
      return true;
    }
    long down =
        rollout.changing.stream()
            .mapToObj(instances::get)
            .filter(other -> !other.moving && (other.attempt == null || !other.attempt.available()))
            .count();
    return down + instances.moving < Math.max(batch, job.spec.getMaxUnavailable());
  }

  /** Whether a rollback has instances that the next pass may start, which are down until then. */
  private static boolean bringsBack(Rollout rollout) {
    return rollout.state() == UpdateState.ROLLING_BACK
        && rollout.added.size() > rollout.addedUnderWay;
  }

  private boolean change(Job job, Rollout rollout, Instance instance) {
    Variant before = instance.variant;
    Variant target = requireNonNull(instance.target);
    if (job.paused()
        || !replacements.replace(
            instance, target, StopCause.UPDATED, "replaced by version " + target.version)) {
      rollout.blocked = true;
      return false;
    }
    pool.change(
        instance,
        () -> {
          touch(instance, before);
          instance.step = Step.CHANGING;
          instance.forgive();
        });
    if (rollout.places == Rollout.NO_BATCH) {
      rollout.places = batchSize(rollout, rollout.batches++);
    }
    rollout.places--;
    rollout.progressMs = pool.nowMs;
    return true;
  }
}
