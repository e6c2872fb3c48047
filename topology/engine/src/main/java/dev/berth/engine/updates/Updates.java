package dev.berth.engine.updates;

import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.avro.UpdateState;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Words;
import dev.berth.engine.jobs.JobActions;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Rollout;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import dev.berth.engine.work.Bound;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.JobCheck;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands that begin an update or act on one. Each checks everything before it changes
 * anything.
 */
public final class Updates {
  private static final UpdatePolicy DEFAULT_POLICY = UpdatePolicy.newBuilder().build();

  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Satisfiability satisfiability;
  private final WorkLists lists;

  public Updates(Writers write, Journal journal, Satisfiability satisfiability, WorkLists lists) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.satisfiability = satisfiability;
    this.lists = lists;
  }

  /** Updates a job to a spec that has been checked. */
  public Accepted update(Job job, JobSpec spec, @Nullable String only, String caller) {
    UpdateCheck.check(job, spec);
    satisfiability.checkAmounts(job.queue(), spec);
    IdSet ids = IdSet.range(0, spec.getCron() == null ? Specs.instances(spec) : 0);
    IdSet scope = UpdateCheck.scope(job, ids, only);

    if (job.variants().size() >= 2 * job.base().size() + pool.bounds.of(Bound.SPARE_VARIANTS)) {
      write.jobs.dropUnusedVariants(job);
    }
    List<Variant> variants = write.jobs.variantsOf(job, spec);
    var wanted = new UpdatePlan.InstanceSpecs(ids, id -> variants.get(JobSpecs.roleOf(spec, id)));
    UpdatePlan plan = UpdatePlan.between(UpdatePlan.InstanceSpecs.of(job), wanted, scope);
    JobSpec bare = JobSpecs.bare(spec, job);
    if (only != null) {
      // A canary does not become the job's own spec, which later additions get.
      bare = resized(job, plan);
      bare.setPriority(spec.getPriority());
      bare.setUpdate(spec.getUpdate());
      bare.setMaxUnavailable(spec.getMaxUnavailable());
    }
    Change change =
        new Change(
            plan, wanted, bare, only == null ? variants : job.base(), variants.get(0).version);
    return begin(job, change, policyOf(bare), caller);
  }

  /** A work list, and what the job itself becomes. */
  private record Change(
      UpdatePlan plan,
      UpdatePlan.InstanceSpecs wanted,
      JobSpec bare,
      List<Variant> base,
      int version) {}

  private static JobSpec resized(Job job, UpdatePlan plan) {
    JobSpec bare = JobSpecs.copy(job.spec());
    if (!plan.add().isEmpty() || !plan.remove().isEmpty()) {
      bare.setInstances(plan.applyTo(job.instances.ids()).end());
    }
    return bare;
  }

  private static UpdatePolicy policyOf(JobSpec spec) {
    return spec.getUpdate() == null ? DEFAULT_POLICY : spec.getUpdate();
  }

  /** Changes the count alone: every instance that stays keeps its own spec. */
  public Accepted scale(Job job, @Nullable Integer count, String caller) {
    if (count == null) {
      throw Refusal.invalid("expected a number of instances to scale to, found none");
    }
    if (!job.spec().getRoles().isEmpty() || job.spec().getCron() != null) {
      throw Refusal.invalid(
          "a job with roles or a schedule cannot be scaled; change its file and apply that");
    }
    JobSpec spec = JobSpecs.whole(job);
    spec.setInstances(count);
    JobCheck.check(spec);
    UpdateCheck.check(job, spec);
    IdSet ids = IdSet.range(0, count);
    IdSet scope = UpdateCheck.scope(job, ids, null);

    Ids present = job.instances.ids();
    var wanted =
        new UpdatePlan.InstanceSpecs(
            ids, id -> present.contains(id) ? job.variantOf(id) : job.baseVariant(id));
    UpdatePlan plan = UpdatePlan.between(UpdatePlan.InstanceSpecs.of(job), wanted, scope);
    JobSpec bare = JobSpecs.bare(spec, job);
    return begin(
        job,
        new Change(plan, wanted, bare, job.base(), job.base().get(0).version),
        policyOf(bare),
        caller);
  }

  /**
   * Replaces the named instances with themselves, as an update would. There is nothing to roll
   * back.
   */
  public Accepted restart(Job job, @Nullable String only, String caller) {
    if (!job.service()) {
      throw Refusal.invalid(
          "only a service can be restarted; a batch job is retried once it has ended");
    }
    UpdateCheck.noneOpen(job);
    UpdatePlan plan = new UpdatePlan(new IdSet(), new IdSet(), JobActions.known(job, only));
    UpdatePolicy policy = UpdatePolicy.newBuilder(policyOf(job.spec())).setRollback(false).build();
    Change change =
        new Change(
            plan,
            UpdatePlan.InstanceSpecs.of(job),
            job.spec(),
            job.base(),
            job.base().get(0).version);
    begin(job, change, policy, caller);
    return accepted(job, "restarting " + Words.instances(plan.change()), plan);
  }

  private Accepted begin(Job job, Change change, UpdatePolicy policy, String caller) {
    UpdatePlan plan = change.plan();
    Rollout last = job.rollout();
    boolean same =
        plan.isEmpty() && change.bare().equals(job.spec()) && change.base().equals(job.base());
    // Applying the same file twice must not use up the rollback of the first time.
    if (same && last != null && last.state() == UpdateState.DONE) {
      return accepted(job, "nothing has changed", plan);
    }
    Rollout rollout =
        write.rollouts.begin(job, change.bare(), change.base(), policy, change.version());
    if (!job.service()) {
      write.rollouts.resized(rollout, plan.add(), plan.remove());
    }
    journal.changed(job, JobChange.UPDATED, caller, plan.describe());
    lists.begin(rollout, plan, change.wanted());
    lists.enter(rollout, UpdateState.ROLLING, "");
    return accepted(job, plan.describe(), plan);
  }

  private static Accepted accepted(Job job, String message, UpdatePlan plan) {
    return new Accepted(message, job, Accepted.workList(plan.add(), plan.remove(), plan.change()));
  }

  public Accepted pause(Job job, String caller) {
    Rollout rollout = open(job, "pause");
    if (rollout.moving()) {
      lists.enter(
          rollout,
          UpdateState.PAUSED,
          rollout.backward() ? rollout.message() : "paused by " + caller);
    }
    return new Accepted("paused", job);
  }

  public Accepted resume(Job job) {
    Rollout rollout = open(job, "resume");
    if (!rollout.moving()) {
      write.rollouts.progressed(rollout);
      UpdateState state = rollout.backward() ? UpdateState.ROLLING_BACK : UpdateState.ROLLING;
      lists.enter(rollout, state, rollout.backward() ? rollout.message() : "");
    }
    return new Accepted("resumed", job);
  }

  public Accepted abort(Job job, String caller) {
    Rollout rollout = open(job, "abort");
    write.rollouts.setBlocked(rollout, false);
    lists.enter(rollout, UpdateState.ABORTED, "aborted by " + caller);
    return new Accepted("aborted", job);
  }

  public Accepted rollBack(Job job, String caller) {
    Rollout rollout = job.rollout();
    if (rollout == null) {
      throw Refusal.conflict("job " + job.name + " has had no update to roll back");
    }
    if (rollout.backward() && (rollout.open() || rollout.state() == UpdateState.ROLLED_BACK)) {
      throw Refusal.conflict(
          "the last update of %s is %s already; apply the spec that you want"
              .formatted(job.name, rollout.open() ? "rolling back" : "rolled back"));
    }
    UpdatePlan plan = lists.rollBack(rollout, "rolled back by " + caller);
    return accepted(job, "rolling back: " + plan.describe(), plan);
  }

  private static Rollout open(Job job, String action) {
    Rollout rollout = job.rollout();
    if (rollout == null || !rollout.open()) {
      throw Refusal.conflict(
          "expected an update of %s to %s, found %s"
              .formatted(
                  job.name,
                  action,
                  rollout == null ? "none" : "the last one " + Codes.of(rollout.state())));
    }
    return rollout;
  }
}
