package dev.berth.engine.preemption;

import dev.berth.avro.Reason;
import dev.berth.avro.StopCause;
import dev.berth.engine.jobs.Line;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.queues.Order;
import dev.berth.engine.resources.Tally;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Plans first and evicts second: an attempt is stopped only as part of a plan that places the
 * evictor, for whom the room is then kept. Rounds that stop nobody are paid for with pauses, so
 * that a backlog which cannot preempt takes little of the scheduler's time.
 */
public final class Preemptor {
  /** Work is counted in attempts and nodes looked at. */
  private static final long WORK_PER_ROUND = 100_000;

  /** How much of the time gone by may count towards pauses, so that a small pool never has one. */
  private static final long SAVED_PAUSE_MS = 200;

  private static final long WORK_PER_MS_OF_PAUSE = 500;
  private static final long WORK_PER_VARIANT = 20;
  private static final int MOST_VARIANTS = 20_000;

  private final Pool pool;
  private final Order order;
  private final Tasks tasks;
  private final Line line;

  public Preemptor(Pool pool, Order order, Tasks tasks, Line line) {
    this.pool = pool;
    this.order = order;
    this.tasks = tasks;
    this.line = line;
  }

  public void run() {
    if (pool.preemptDueMs() > pool.nowMs) {
      return;
    }
    int resumeAt = pool.preemptResumeAt;
    if (resumeAt == 0) {
      pool.preemptAtMs = Time.NEVER;
    }
    pool.preemptResumeAt = 0;
    pool.changes.poolUnsaved = true;
    if (pool.jobsThatMayPreempt == 0 || !(pool.anyGuarantee || pool.anyPriorityGap())) {
      return;
    }
    Round round = new Round(pool);
    Planner planner = new Planner(pool, round);
    boolean evicted = false;
    Tally leaving = pool.root.leaving.copy();
    int position = 0;
    for (Variant next = order.first(); next != null && pool.budget > 0; next = order.first()) {
      if (!Rights.anyIn(pool, next.job.queue(), next.priority, round)) {
        order.skip(next.job.queue());
        continue;
      }
      if (position >= resumeAt && next.job.mayPreempt) {
        // What one dear search has ruled out is passed over now, or each would get a search.
        if (!hasBudget(round)
            && (position - resumeAt >= MOST_VARIANTS || !planner.ruledOut(next))) {
          // Work that has no hope must not use up every round before those behind it get a turn.
          pool.preemptResumeAt = evicted ? 0 : position;
          break;
        }
        evicted |= evictFor(next, planner, round);
        round.work += WORK_PER_VARIANT;
      }
      position++;
      if (next.inLine) {
        order.skip(next);
      }
    }
    order.rewind();
    pool.effort.spend(round.work);
    pool.preemptAtMs = Math.min(pool.preemptAtMs, round.nextOfAgeMs);
    if (leaving.covers(pool.root.leaving)) {
      pool.preemptNotBeforeMs =
          Math.max(pool.preemptNotBeforeMs, pool.nowMs - SAVED_PAUSE_MS)
              + round.work / WORK_PER_MS_OF_PAUSE;
    }
  }

  private boolean hasBudget(Round round) {
    return round.work < WORK_PER_ROUND && pool.budget > 0;
  }

  /** Whether a limit that no eviction lifts would hold the request back. */
  static boolean heldBack(Job job, Tally request) {
    Caps.Block block = Caps.block(job, request);
    return block != null && block.reason() != Reason.QUEUE_MAX;
  }

  /** In a full queue, the plan may also count on attempts elsewhere that were leaving already. */
  private Collection<Attempt> awaited(Job job, Eviction plan, List<Attempt> victims) {
    Tally total = new Tally();
    plan.spots.forEach(spot -> total.add(spot.variant().request(), 1));
    return Caps.block(job, total) == null ? victims : pool.deadlines;
  }

  /** Carries out plans for some instances after others, or for a gang. True if there was any. */
  private boolean evictFor(Variant variant, Planner planner, Round round) {
    Job job = variant.job;
    boolean any = false;
    while (variant.inLine && hasBudget(round) && !heldBack(job, Caps.nextRequest(variant))) {
      Eviction plan = planner.plan(variant);
      if (plan == null) {
        break;
      }
      List<Attempt> victims = plan.victims();
      victims.forEach(victim -> tasks.stop(victim, StopCause.PREEMPTED, "evicted for " + job.name));
      // The one that may take longest speaks for all.
      List<Attempt> awaited =
          awaited(job, plan, victims).stream()
              .filter(Attempt::leaving)
              .max(Comparator.comparingLong(attempt -> attempt.deadlineMs))
              .stream()
              .toList();
      for (Spot spot : plan.spots) {
        tasks.claim(job.instances.get(spot.variant().ready.first()), spot, awaited);
      }
      pool.budget -= plan.spots.size();
      pool.reserveNothingFor(job);
      line.refresh(job);
      round.lookAtReservation();
      any = true;
    }
    return any;
  }
}
