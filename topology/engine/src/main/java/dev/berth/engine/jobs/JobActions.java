package dev.berth.engine.jobs;

import dev.berth.avro.JobChange;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Words;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import org.jspecify.annotations.Nullable;

/** Cancel, kill, hold and release. */
public final class JobActions {
  private final Writers write;

  private final Journal journal;

  private final Lifecycle lifecycle;

  public JobActions(Writers write, Journal journal, Lifecycle lifecycle) {
    this.write = write;

    this.journal = journal;

    this.lifecycle = lifecycle;
  }

  public Accepted cancel(Job job, String caller) {
    lifecycle.cancel(job, caller, "cancelled by " + caller);
    return new Accepted("cancelled", job);
  }

  public Accepted kill(Job job, @Nullable String only, String caller) {
    checkOwnCount(job);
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

  /** Refuses to add or remove instances where the nodes decide how many there are. */
  public static void checkOwnCount(Job job) {
    if (job.everyNode()) {
      throw Refusal.invalid(
          job.name
              + " has one instance on each node; choose the nodes with constraints, or restart an instance");
    }
  }
}
