package dev.berth.engine.jobs;

import dev.berth.avro.JobChange;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Words;
import dev.berth.engine.queues.Queues;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Instances;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import org.jspecify.annotations.Nullable;

/** Cancel, kill, retry, hold and release. */
public final class JobActions {
  private final Writers write;

  private final Journal journal;

  private final Lifecycle lifecycle;
  private final Queues queues;

  public JobActions(Writers write, Journal journal, Lifecycle lifecycle, Queues queues) {
    this.write = write;

    this.journal = journal;

    this.lifecycle = lifecycle;
    this.queues = queues;
  }

  public Accepted cancel(Job job, String caller) {
    lifecycle.cancel(job, caller, "cancelled by " + caller);
    return new Accepted("cancelled", job);
  }

  public Accepted kill(Job job, @Nullable String only, String caller) {
    IdSet ids = known(job, only);
    IdSet left = job.instances.ids().copy().removeAll(ids);
    Gang gang = job.bindingGang();
    if (gang != null && !left.isEmpty() && left.size() < gang.min()) {
      throw Refusal.invalid(
          "the gang needs %d instances, and this would leave %d; cancel the job instead"
              .formatted(gang.min(), left.size()));
    }
    checkScatter(left);
    job.instances.forEachObject(ids, write.rollouts::leave);
    write.instances.exclude(job, ids);
    String message = "killed " + Words.instances(ids);
    journal.changed(job, JobChange.KILLED, caller, message);
    return new Accepted(message, job, Accepted.workList(new IdSet(), ids, new IdSet()));
  }

  /** The instances that a command names, all of which must be the job's. Null names them all. */
  public static IdSet known(Job job, @Nullable String only) {
    IdSet ids = only == null ? job.instances.ids().copy() : IdSet.parse(only);
    IdSet unknown = ids.copy().removeAll(job.instances.ids());
    if (ids.isEmpty() || !unknown.isEmpty()) {
      throw Refusal.invalid(
          "job %s has %s, found %s"
              .formatted(
                  job.name,
                  job.instances.ids().isEmpty()
                      ? "no instances"
                      : Words.instances(job.instances.ids()),
                  ids.isEmpty() ? "none named" : Words.instances(unknown)));
    }
    return ids;
  }

  /** A job's ids are stored as ranges in its header, which must stay small. */
  public static void checkScatter(IdSet ids) {
    if (ids.ranges() > Words.MAX_RANGES) {
      throw Refusal.limit(
          "a job's instances may form at most 10,000 ranges, and this would leave " + ids.ranges());
    }
  }

  public Accepted hold(Job job, boolean held, String caller) {
    if (job.held() != held) {
      write.jobs.setHeld(job, held);
      journal.changed(job, held ? JobChange.HELD : JobChange.RELEASED, caller, "");
    }
    return new Accepted(held ? "held" : "released", job);
  }

  /** Reopens an ended batch job for the instances that did not succeed. */
  public Accepted retry(Job job, String caller) {
    if (job.service() || job.spec().getCron() != null) {
      throw Refusal.invalid(
          "only a batch job can be retried; apply " + job.name + " again instead");
    }
    if (!job.ended()) {
      throw Refusal.conflict("job " + job.name + " has not ended; retry it when it has");
    }
    Instances instances = job.instances;
    IdSet again = instances.ids().copy().removeAll(instances.succeeded());
    // What was killed stays out while anything else is left to retry.
    IdSet killed = again.isEmpty() ? job.killed() : new IdSet();
    if (again.addAll(killed).isEmpty()) {
      throw new Refusal(
          RejectionCode.JOB_ENDED,
          "every instance of " + job.name + " has succeeded; submit it again");
    }
    queues.admit(job.spec().getQueue(), job.spec().getUser());
    lifecycle.dependencies.checkKnown(job.awaited().keySet());
    write.jobs.reopen(job);
    write.instances.include(job, killed);
    String message = "retrying " + Words.instances(again);
    journal.changed(job, JobChange.RETRIED, caller, message);
    lifecycle.dependencies.resolveEnded(job);
    return new Accepted(message, job, Accepted.workList(again, new IdSet(), new IdSet()));
  }
}
