package dev.berth.engine.updates;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.StopCause;
import dev.berth.avro.UpdateState;
import dev.berth.avro.state.PastAttempt;
import dev.berth.avro.state.Step;
import dev.berth.engine.jobs.Lifecycle;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.IdSet;

/**
 * Carries a work list out, step by step. It knows one direction, since a rollback is a work list
 * like any other. A step costs time by the instances that it touches.
 */
public final class Updater {
  private final Pool pool;
  private final WorkLists lists;
  private final Lifecycle lifecycle;
  private final Replacements replacements;

  public Updater(Pool pool, WorkLists lists, Lifecycle lifecycle, Replacements replacements) {
    this.pool = pool;
    this.lists = lists;
    this.lifecycle = lifecycle;
    this.replacements = replacements;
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
      lists.enter(job, rollout, UpdateState.ABORTED, "the job is " + Codes.of(job.verdict));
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
      lists.enter(job, rollout, UpdateState.FAILED, "the rollback failed too: " + why);
    } else if (rollout.policy.getRollback()) {
      lists.rollBack(job, rollout, why);
    } else {
      lists.enter(job, rollout, UpdateState.FAILED, why);
    }
  }

  private void step(Job job, Rollout rollout) {
    if (!changeInBatches(job, rollout)) {
      return;
    }
    // An instance that is still to be stopped cannot come back yet.
    if (!rollout.toAdd.isEmpty() && job.instances.unwanted.isEmpty()) {
      IdSet additions = rollout.toAdd.copy();
      job.instances.forEachObject(additions, instance -> lists.add(instance, null));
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
    lists.enter(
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
      if (WorkLists.idle(instance)) {
        lists.add(instance, instance.variant);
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
      lists.enter(job, rollout, UpdateState.PAUSED, "paused after batch " + rollout.batches);
    } else if (more) {
      lists.enter(job, rollout, rollout.state(), rollout.status.getMessage());
    }
    pool.changes.touch(job);
    return rollout.moving();
  }

  /**
   * What a drain has down counts against the update too, and in a rollback what it is bringing
   * back.
   */
  private boolean withinBudget(Job job, Rollout rollout, Instance next) {
    Instances instances = job.instances;
    int batch =
        rollout.batchSize(
            rollout.places == Rollout.NO_BATCH ? rollout.batches : rollout.batches - 1);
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
          WorkLists.touch(instance, before);
          instance.step = Step.CHANGING;
          instance.forgive();
        });
    if (rollout.places == Rollout.NO_BATCH) {
      rollout.places = rollout.batchSize(rollout.batches++);
    }
    rollout.places--;
    rollout.progressMs = pool.nowMs;
    return true;
  }
}
