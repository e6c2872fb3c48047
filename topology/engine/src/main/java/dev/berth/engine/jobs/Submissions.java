package dev.berth.engine.jobs;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.JobSpecs;
import dev.berth.engine.model.Member;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.QueueTree;
import dev.berth.engine.queues.ShortOrder;
import dev.berth.engine.search.Satisfiability;
import dev.berth.schemas.spec.CronSchedule;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import org.jspecify.annotations.Nullable;

/** Admits new jobs. */
public final class Submissions {
  private final Pool pool;
  private final Journal journal;
  private final QueueTree queues;
  private final Satisfiability satisfiability;
  private final Lifecycle lifecycle;

  public Submissions(
      Pool pool,
      Journal journal,
      QueueTree queues,
      Satisfiability satisfiability,
      Lifecycle lifecycle) {
    this.pool = pool;
    this.journal = journal;
    this.queues = queues;
    this.satisfiability = satisfiability;
    this.lifecycle = lifecycle;
  }

  /**
   * Admits a job whose spec has been checked, or refuses it and leaves no trace.
   *
   * @param parent the cron job, if this is one of its runs
   */
  public Job submit(JobSpec spec, String user, String requestId, @Nullable Job parent) {
    String name = spec.getName().isEmpty() ? freeName() : spec.getName();
    Job old = pool.jobs.get(name);
    if (old != null && !old.ended()) {
      throw Refusal.conflict(
          "job %s is live already; apply the file to update it, cancel it, or pick another name"
              .formatted(name));
    }
    Queue queue = queues.admit(spec.getQueue(), user);
    satisfiability.checkAmounts(queue, spec);
    lifecycle.checkKnown(spec.getAfter().keySet());

    if (old != null) {
      lifecycle.forget(old);
    }
    Member member = queues.enter(queue, user);
    JobSpec bare = JobSpecs.bare(spec, name, member);
    Job job = new Job(++pool.lastJobId, requestId, pool.nowMs, bare, member);
    pool.jobs.put(name, job);
    job.base = pool.variantsOf(job, spec);
    job.size = ShortOrder.size(pool, job);
    if (spec.getCron() != null) {
      job.nextRunMs = CronSchedule.of(spec.getCron()).nextAfterMs(pool.nowMs);
    } else {
      addInstances(job);
    }
    if (parent != null) {
      job.cronJob = parent.name;
      parent.adopt(job);
    }
    JobSubmitted submitted =
        new JobSubmitted(requestId, JobSpecs.shown(job), job.instances.ids.size(), job.cronJob);
    journal.event(job, null, event -> event.setSubmitted(submitted));
    pool.changes.touch(job);
    if (!spec.getAfter().isEmpty()) {
      job.awaited = spec.getAfter();
      lifecycle.await(job);
    }
    return job;
  }

  private String freeName() {
    long number = pool.lastJobId + 1;
    while (pool.jobs.containsKey("job-" + number)) {
      number++;
    }
    return "job-" + number;
  }

  private void addInstances(Job job) {
    int count = Specs.instances(job.spec);
    job.instances.include(IdSet.range(0, count));
    // An update may give each of a service's instances its own spec, so none is left implicit.
    for (int id = 0; job.service() && id < count; id++) {
      pool.change(job.instances.get(id), () -> {});
    }
    for (Variant variant : job.base) {
      pool.changes.mixUnsaved |= pool.mix.record(variant, variant.ready.size());
    }
  }
}
