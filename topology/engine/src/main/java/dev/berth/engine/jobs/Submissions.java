package dev.berth.engine.jobs;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.queues.Queues;
import dev.berth.engine.queues.Routes;
import dev.berth.engine.queues.ShortOrder;
import dev.berth.engine.queues.TimeLimits;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Request;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import org.jspecify.annotations.Nullable;

/** Admits new jobs. */
public final class Submissions {
  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Queues queues;
  private final Satisfiability satisfiability;
  private final Lifecycle lifecycle;

  public Submissions(
      Writers write,
      Journal journal,
      Queues queues,
      Satisfiability satisfiability,
      Lifecycle lifecycle) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.queues = queues;
    this.satisfiability = satisfiability;
    this.lifecycle = lifecycle;
  }

  /**
   * Admits a job whose spec has been checked, or refuses it and leaves no trace.
   *
   * @param parent the cron job or step, if this is one of its runs
   */
  public Job submit(JobSpec given, String user, Request request, @Nullable Job parent) {
    String name = given.getName().isEmpty() ? freeName() : given.getName();
    Job old = pool.job(name);
    if (old != null && !old.ended()) {
      throw Refusal.conflict(
          "job %s is live already; apply the file to update it, cancel it, or pick another name"
              .formatted(name));
    }
    Queue queue =
        queues.admit(parent == null ? Routes.queueOf(pool, given, user) : given.getQueue(), user);
    JobSpec routed = Routes.into(queue.path, given);
    JobSpec limited = TimeLimits.apply(routed, queue);
    // Each run gets the default that holds when it starts.
    boolean hasRuns = given.getCron() != null || !pool.schedulesNamedBy(given).isEmpty();
    JobSpec spec = hasRuns ? routed : limited;
    satisfiability.checkAmounts(queue, spec, user);
    DependencyCheck.check(pool, spec);
    Hosts.checkFree(pool, spec, user);

    if (old != null) {
      lifecycle.forget(old);
    }
    Job job = write.jobs.submit(spec, name, user, request, parent);
    write.jobs.setLimitFromQueue(job, !hasRuns && TimeLimits.fillsIn(given, queue));
    write.jobs.setSize(job, ShortOrder.size(pool, job));
    JobSubmitted submitted =
        new JobSubmitted(
            request.id(),
            JobSpecs.shown(job),
            job.instances.ids().size(),
            job.cronJob(),
            job.verified(),
            parent == null && !Specs.namesQueue(given),
            job.limitFromQueue());
    journal.event(job, null, event -> event.setSubmitted(submitted));
    lifecycle.dependencies.resolveEnded(job);
    return job;
  }

  private String freeName() {
    long number = pool.lastJobId() + 1;
    while (pool.job("job-" + number) != null) {
      number++;
    }
    return "job-" + number;
  }
}
