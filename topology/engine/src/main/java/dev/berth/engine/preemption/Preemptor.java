package dev.berth.engine.preemption;

import dev.berth.avro.Reason;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.jobs.WaitingJobs;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Account;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.FairOrder;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import dev.berth.engine.work.Bound;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Plans first and evicts second: an attempt is stopped only as part of a plan that places the
 * evictor, for whom the room is then kept. Rounds that stop nobody are paid for with pauses, so
 * that a backlog which cannot preempt takes little of the scheduler's time.
 */
public final class Preemptor {

  /** How much of the time gone by may count towards pauses, so that a small pool never has one. */
  private static final long SAVED_PAUSE_MS = 200;

  private static final long WORK_PER_MS_OF_PAUSE = 500;
  private static final long WORK_PER_VARIANT = 20;
  private static final int MOST_VARIANTS = 20_000;

  private final Writers write;
  private final Pool pool;
  private final FairOrder order;
  private final Attempts attempts;
  private final WaitingJobs waitingJobs;

  public Preemptor(Writers write, Attempts attempts, WaitingJobs waitingJobs) {
    this.write = write;
    this.pool = write.state();
    this.order = pool.order;
    this.attempts = attempts;
    this.waitingJobs = waitingJobs;
  }

  public void run() {
    if (pool.preemptDueMs() > pool.nowMs()) {
      return;
    }
    int resumeAt = write.pool.beginPreemption();
    if (!pool.backlog.anyMayPreempt()
        || !(pool.anyGuarantee() || pool.anyPreemptForUsers() || pool.anyPriorityGap())) {
      return;
    }
    write.past.advanceClock();
    PreemptionRound round = new PreemptionRound(pool);
    EvictionPlanner planner = new EvictionPlanner(pool, round);
    boolean evicted = false;
    MutableResources leaving = pool.root.leaving().copy();
    int position = 0;
    int nextResumeAt = 0;
    for (Variant next = order.first();
        next != null && pool.budget.anyLeft();
        next = order.first()) {
      if (!EvictionRights.anyIn(pool, next.job.queue(), next.priority(), round)) {
        order.skip(next.job.queue());
        continue;
      }
      if (position >= resumeAt && next.job.mayPreempt()) {
        // What one dear search has ruled out is passed over now, or each would get a search.
        if (!hasBudget(round)
            && (position - resumeAt >= MOST_VARIANTS || !planner.ruledOut(next))) {
          // Work that has no hope must not use up every round before those behind it get a turn.
          nextResumeAt = evicted ? 0 : position;
          break;
        }
        evicted |= evictFor(next, planner, round);
        round.work += WORK_PER_VARIANT;
      }
      position++;
      if (next.inLine()) {
        order.skip(next);
      }
    }
    order.rewind();
    pool.effort.spend(round.work);
    write.pool.endPreemption(nextResumeAt, round.nextOfAgeMs);
    if (leaving.covers(pool.root.leaving())) {
      long fromMs = Math.max(pool.preemptNotBeforeMs(), pool.nowMs() - SAVED_PAUSE_MS);
      write.pool.pausePreemption(fromMs + round.work / WORK_PER_MS_OF_PAUSE);
    }
  }

  private boolean hasBudget(PreemptionRound round) {
    return round.work < pool.bounds.of(Bound.PREEMPTION_WORK) && pool.budget.anyLeft();
  }

  /**
   * Whether a limit that no eviction lifts holds the variant back, after so many instances more.
   */
  static boolean heldBack(Pool pool, Variant variant, int after) {
    Job job = variant.job;
    Resources request = variant.nextRequest();
    QueueLimits.Block block =
        QueueLimits.overMax(
            job, request, account -> account.committed().copy().add(request, after));
    return QueueLimits.atMaxRunningJobs(job) != null
        || (block != null && block.reason() != Reason.QUEUE_MAX)
        || QueueLimits.reserved(pool, NextStart.of(variant), request.times(after + 1L)) != null;
  }

  /** In a full queue, the plan may also count on attempts elsewhere that were leaving already. */
  private Collection<Attempt> awaited(Job job, Eviction plan, List<Attempt> victims) {
    MutableResources total = new MutableResources();
    plan.spots.forEach(spot -> total.add(spot.variant().request(), 1));
    return QueueLimits.overMax(job, total, Account::committed) == null
        ? victims
        : pool.timers.withDeadlines();
  }

  /** Carries out plans for some instances after others, or for a gang. True if there was any. */
  private boolean evictFor(Variant variant, EvictionPlanner planner, PreemptionRound round) {
    Job job = variant.job;
    boolean any = false;
    while (variant.inLine() && hasBudget(round) && !heldBack(pool, variant, 0)) {
      Eviction plan = planner.plan(variant);
      if (plan == null) {
        // The room that this frees is planned for in the next round.
        planner
            .crashedInTheWay(variant)
            .forEach(crashed -> write.instances.setClaim(crashed, null));
        break;
      }
      List<Attempt> victims = plan.victims();
      victims.forEach(victim -> attempts.evict(victim, job));
      // The one that may take longest speaks for all.
      List<Attempt> awaited =
          awaited(job, plan, victims).stream()
              .filter(Attempt::leaving)
              .max(Comparator.comparingLong(Attempt::stuckAtMs))
              .stream()
              .toList();
      for (Spot spot : plan.spots) {
        attempts.claim(attempts.firstReady(spot.variant()), spot, awaited);
      }
      pool.budget.spend(plan.spots.size());
      job.variants().forEach(write.reservations::releaseFor);
      waitingJobs.refresh(job);
      round.lookAtReservation();
      any = true;
    }
    return any;
  }
}
