package dev.berth.engine;

import dev.berth.engine.jobs.Cron;
import dev.berth.engine.jobs.Gangs;
import dev.berth.engine.jobs.Returns;
import dev.berth.engine.model.Effort;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.engine.placement.Claims;
import dev.berth.engine.placement.Placer;
import dev.berth.engine.preemption.Preemptor;
import dev.berth.engine.updates.Drains;
import dev.berth.engine.updates.Updater;

/**
 * Runs the rules. After any change, each job that was touched is <em>settled</em>: its rules run
 * until none has more to do. A pass first acts on the time, then places, then preempts.
 */
final class Passes {
  private final Parts parts;
  private final Pool pool;
  private final Gangs gangs;
  private final Cron cron;
  private final Returns returns;
  private final Drains drains;
  private final Claims claims;
  private final Placer placer;
  private final Preemptor preemptor;

  Passes(Parts parts) {
    this.parts = parts;
    this.pool = parts.pool;
    gangs = new Gangs(pool, parts.journal, parts.tasks, parts.lifecycle);
    cron = new Cron(pool, parts.journal, parts.submissions, parts.lifecycle);
    returns = new Returns(pool, parts.journal, parts.satisfiability, parts.lifecycle);
    drains = new Drains(pool, parts.replacements);
    claims = new Claims(pool, parts.search, parts.tasks, parts.line);
    placer = new Placer(pool, parts.order, parts.search, parts.tasks, parts.line);
    preemptor = new Preemptor(pool, parts.order, parts.tasks, parts.line);
  }

  /** When a pass next has something to do by time alone, leases aside. */
  long nextTimerMs() {
    long jobMs = pool.timers.isEmpty() ? Time.NEVER : pool.timers.first().wakeMs;
    return Math.min(
        Math.min(jobMs, pool.preemptDueMs()),
        Math.min(parts.nodes.nextDeadlineMs(), parts.lifecycle.nextExpiryMs()));
  }

  /** Returns whether another pass is needed at once. */
  boolean run() {
    pool.effort.beginPass();
    pool.budget = Pool.BUDGET;
    parts.nodes.advance();
    parts.lifecycle.expire();
    parts.line.rejudge();
    settle();
    while (pool.budget > 0 && !pool.timers.isEmpty() && pool.timers.first().wakeMs <= pool.nowMs) {
      Job job = pool.timers.first();
      pool.changes.touch(job);
      if (!job.instances.claimed.isEmpty()) {
        pool.reconsider();
      }
      settle();
      pool.budget--;
    }
    // Nothing is placed while a timer is overdue: a node may be dead, or the order out of date.
    if (pool.budget > 0 && pool.placementDue) {
      place();
    }
    if (pool.budget > 0 && !pool.placementDue) {
      preemptor.run();
      settle();
    }
    pool.effort.spend((long) Effort.PER_TRANSITION * (1 + Pool.BUDGET - pool.budget));
    return pool.budget <= 0 || pool.placementDue || nextTimerMs() <= pool.nowMs;
  }

  private void place() {
    claims.redeem();
    settleMovers();
    placer.run();
    pool.placementDue = pool.budget <= 0;
    pool.changes.poolUnsaved = true;
    settleMovers();
  }

  private void settleMovers() {
    pool.movers.forEach(pool.changes::visit);
    settle();
  }

  void settle() {
    parts.tasks.announceGangs();
    for (Job job = pool.changes.nextUnsettled(); job != null; job = pool.changes.nextUnsettled()) {
      if (!job.ended()) {
        parts.line.rejudge();
        settle(job);
      }
    }
  }

  private void settle(Job job) {
    if (job.parent != null) {
      // A cron job's status counts its runs' instances.
      pool.changes.publish(job.parent);
    }
    long wakeMs = parts.lifecycle.sweep(job);
    if (job.spec.getGang() != null) {
      wakeMs = Math.min(wakeMs, gangs.advance(job));
    }
    wakeMs = Math.min(wakeMs, cron.advance(job));
    wakeMs = Math.min(wakeMs, parts.updater.advance(job));
    boolean draining = drains.advance(job);
    if (parts.lifecycle.endIfDone(job)) {
      return;
    }
    wakeMs = Math.min(wakeMs, parts.line.advance(job));
    wakeMs = Math.min(wakeMs, returns.advance(job));
    parts.updater.conclude(job);
    if (draining || Updater.awaitsPass(job)) {
      pool.movers.add(job);
    } else {
      pool.movers.remove(job);
    }
    pool.wake(job, Math.min(wakeMs, Claims.nextExpiryMs(pool, job)));
  }
}
