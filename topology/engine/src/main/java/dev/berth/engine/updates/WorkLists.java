package dev.berth.engine.updates;

import dev.berth.avro.Expose;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdateState;
import dev.berth.avro.state.Step;
import dev.berth.engine.events.Journal;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Instances;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Rollout;
import dev.berth.engine.state.RolloutWriter;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Enters an update's work list in its job's instances, for the {@link Updater} to carry out. A
 * rollback is a new work list, from the present specs to the earlier ones.
 */
public final class WorkLists {
  private final Writers write;
  private final Journal journal;
  private final Replacements replacements;
  private final Attempts attempts;

  public WorkLists(Writers write, Journal journal, Replacements replacements, Attempts attempts) {
    this.attempts = attempts;
    this.write = write;
    this.journal = journal;
    this.replacements = replacements;
  }

  /** Begins a work list. Removals happen at once, and so does a change to an idle instance. */
  void begin(Rollout rollout, UpdatePlan plan, UpdatePlan.InstanceSpecs wanted) {
    Job job = rollout.job;
    RolloutWriter rollouts = write.rollouts;
    rollouts.beginList(rollout, plan.size(), job.service() ? plan.remove().size() : plan.size());
    if (!job.service()) {
      write.instances.exclude(job, plan.remove());
      write.instances.include(job, plan.add());
      return;
    }
    job.instances.forEachObject(plan.remove(), instance -> rollouts.removed(rollout, instance));
    write.instances.exclude(job, plan.remove());
    for (int id : plan.add()) {
      Instance instance = write.instances.take(job, id);
      rollouts.enlist(rollout, instance, Step.TO_ADD, wanted.specOf().apply(id));
    }
    for (int id : plan.change()) {
      Instance instance = job.instances.get(id);
      rollouts.enlist(rollout, instance, Step.TO_CHANGE, wanted.specOf().apply(id));
      if (idle(instance)) {
        changeIdle(instance);
      }
    }
  }

  /** Whether a new spec would take nothing down, and lose no room but that of a crashed attempt. */
  static boolean idle(Instance instance) {
    Attempt attempt = instance.attempt();
    return instance.serving() == null
        && (instance.claim() == null || instance.backoffUntilMs() != Time.NONE)
        && (attempt == null || attempt.stopping());
  }

  /** Gives an idle instance its new spec at once. It keeps its room if that will do. */
  void changeIdle(Instance instance) {
    Variant before = instance.variant();
    if (instance.claim() != null && !replacements.replaceByTarget(instance)) {
      write.instances.setClaim(instance, null);
    }
    write.rollouts.add(instance, before);
  }

  /** Turns the update round: each instance that it touched returns to its own earlier spec. */
  UpdatePlan rollBack(Rollout rollout, String why) {
    Job job = rollout.job;
    Instances instances = job.instances;
    callOffSurges(rollout, "the update is rolling back");
    IdSet failed = new IdSet();
    IdSet existed = new IdSet();
    instances.forEachObject(
        rollout.touched(),
        instance -> {
          failed.set(instance.id, instance.step() == Step.FAILED);
          existed.set(instance.id, instance.before() != null);
        });
    for (Ids pending :
        List.of(rollout.toChange(), rollout.toAdd(), rollout.changing(), rollout.added())) {
      instances.forEachObject(pending.copy(), write.rollouts::dropStep);
    }
    UpdatePlan.InstanceSpecs earlier;
    Ids scope;
    if (job.everyNode()) {
      scope = instances.ids();
      Variant updated = job.base().get(0);
      earlier =
          new UpdatePlan.InstanceSpecs(
              scope, id -> earlierOnNode(rollout, instances.get(id), existed, updated));
    } else if (job.service()) {
      scope = rollout.touched();
      earlier = new UpdatePlan.InstanceSpecs(existed, id -> instances.get(id).before());
    } else {
      scope = rollout.resizedIds();
      earlier = new UpdatePlan.InstanceSpecs(rollout.removedIds(), job::variantOf);
    }
    UpdatePlan plan = UpdatePlan.between(UpdatePlan.InstanceSpecs.of(job), earlier, scope);
    write.rollouts.turnBack(rollout, routeOnTheWayBack(rollout));
    journal.changed(job, JobChange.UPDATED, "", why);
    begin(rollout, plan, earlier);
    enter(rollout, UpdateState.ROLLING_BACK, why);
    if (job.service() && !job.paused()) {
      restoreThoseDown(rollout, plan.change(), failed);
    }
    return plan;
  }

  /**
   * The earlier route, but to the present port if the instances that are yet to go back lack the
   * earlier one.
   */
  private static @Nullable Expose routeOnTheWayBack(Rollout rollout) {
    Expose earlier = rollout.previousSpec().getExpose();
    if (earlier == null || rollout.job.spec().getExpose() == null) {
      return earlier;
    }
    JobSpec present = JobSpecs.shown(rollout.job);
    JobSpec restored =
        JobSpecs.withTasks(rollout.previousSpec(), role -> rollout.previousBase().get(role).task());
    String port = Specs.exposedPort(present);
    return !hasPort(present, Specs.exposedPort(restored)) && hasPort(restored, port)
        ? new Expose(earlier.getHost(), port)
        : earlier;
  }

  private static boolean hasPort(JobSpec spec, String port) {
    return Specs.tasks(spec).stream().anyMatch(task -> task.getPorts().contains(port));
  }

  /** An instance that a new node has got since the update began goes back too. */
  private static @Nullable Variant earlierOnNode(
      Rollout rollout, Instance instance, Ids existed, Variant updated) {
    if (existed.contains(instance.id)) {
      return instance.before();
    }
    return instance.variant() == updated ? rollout.previousBase().get(0) : instance.variant();
  }

  /** Where a replacement has yet to pass its watch, the old attempt simply stays. */
  private void callOffSurges(Rollout rollout, String why) {
    rollout.job.instances.forEachObject(
        rollout.changing().copy(),
        instance -> {
          if (instance.serving() != null) {
            attempts.callOffSurge(instance, why);
            write.rollouts.dropStep(instance);
          }
        });
  }

  /**
   * A rollback begins with what is down already, and keeps the room that a failure has just freed.
   */
  private void restoreThoseDown(Rollout rollout, Ids changes, Ids failed) {
    Job job = rollout.job;
    int stops = rollout.batchSize();
    for (int id : changes) {
      Instance instance = job.instances.get(id);
      Attempt attempt = instance.attempt();
      boolean restore;
      if (attempt != null && !attempt.stopping()) {
        restore = !attempt.available() && stops-- > 0;
      } else {
        restore =
            instance.claim() != null
                || (attempt == null && failed.contains(id) && !job.atMaxRunning());
      }
      if (restore && instance.serving() == null && replacements.replaceByTarget(instance)) {
        write.rollouts.add(instance, instance.before());
      }
    }
  }

  void enter(Rollout rollout, UpdateState state, String message) {
    if (state == UpdateState.ABORTED || state == UpdateState.FAILED) {
      callOffSurges(rollout, "the update has ended as " + Codes.of(state));
    }
    write.rollouts.enter(rollout, state, message);
    journal.event(rollout.job, null, event -> event.setUpdate(rollout.status()));
  }
}
