package dev.berth.engine.jobs;

import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.state.Fit;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.engine.search.Satisfiability;

/** Gives back work that cannot run once the pool's grace has passed, or tells its owner once. */
public final class Returns {
  private final Pool pool;
  private final Journal journal;
  private final Satisfiability satisfiability;
  private final Lifecycle lifecycle;

  public Returns(Pool pool, Journal journal, Satisfiability satisfiability, Lifecycle lifecycle) {
    this.pool = pool;
    this.journal = journal;
    this.satisfiability = satisfiability;
    this.lifecycle = lifecycle;
  }

  /** When the job will be given back, or {@link Time#NEVER}. */
  public static long returnAtMs(Pool pool, Job job) {
    return job.fit == Fit.UNSATISFIABLE && job.returnsUnsatisfiable()
        ? job.fitSinceMs + pool.spec.getUnsatisfiableGraceMs()
        : Time.NEVER;
  }

  /** When the job is to be given back or its owner told, or {@link Time#NEVER}. */
  static long dueMs(Pool pool, Job job) {
    return job.fit == Fit.FITS || (job.notified && returnAtMs(pool, job) == Time.NEVER)
        ? Time.NEVER
        : job.fitSinceMs + pool.spec.getUnsatisfiableGraceMs();
  }

  /** Returns when the grace ends. */
  public long advance(Job job) {
    if (job.fit != job.judged) {
      job.fit = job.judged;
      job.fitSinceMs = pool.nowMs;
      job.notified = false;
      pool.changes.touch(job);
    }
    long dueMs = dueMs(pool, job);
    if (dueMs > pool.nowMs) {
      return dueMs;
    }
    boolean returned = returnAtMs(pool, job) != Time.NEVER;
    Satisfiability.Shortfall shortfall = satisfiability.explain(job);
    Rejection rejection = journal.rejection(job, RejectionCode.UNSATISFIABLE, shortfall.message());
    rejection.setAsked(shortfall.asked());
    rejection.setOffered(shortfall.offered());
    rejection.setFinal$(returned);
    // Explaining looks at every node.
    pool.budget -= pool.cluster.nodes.size() / 50;
    if (returned) {
      lifecycle.giveBack(job, rejection);
    } else {
      job.notified = true;
      journal.reject(job, rejection);
      pool.changes.touch(job);
    }
    return Time.NEVER;
  }
}
