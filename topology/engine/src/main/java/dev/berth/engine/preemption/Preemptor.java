package dev.berth.engine.preemption;

import dev.berth.avro.Reason;
import dev.berth.avro.StopCause;
import dev.berth.engine.jobs.Line;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.queues.Order;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Plans first and evicts second: an attempt is stopped only as part of a plan that places the
 * evictor, for whom the room is then kept. After a costly round that evicts nothing, the next is
 * put off in proportion, so that a backlog which cannot preempt takes little of the scheduler's
 * time.
 */
public final class Preemptor {
  /** Work is counted in attempts and nodes looked at. */
  private static final long WORK_PER_ROUND = 1_000_000;

  private static final long WORK_WITHOUT_PAUSE = 20_000;
  private static final long WORK_PER_MS_OF_PAUSE = 500;
  private static final long WORK_PER_VARIANT = 25;

  private record Tried(Queue queue, int priority, Shape shape) {}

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
    if (pool.preemptAtMs > pool.nowMs) {
      return;
    }
    pool.preemptAtMs = Time.NEVER;
    pool.changes.poolUnsaved = true;
    if (pool.jobsThatMayPreempt == 0 || !(pool.anyGuarantee || pool.anyPriorityGap())) {
      return;
    }
    Round round = new Round();
    boolean evicted = false;
    Set<Tried> failed = new HashSet<>();
    for (Variant next = order.first();
        next != null && round.work < WORK_PER_ROUND && pool.budget > 0;
        next = order.first()) {
      round.work += WORK_PER_VARIANT;
      Job job = next.job;
      boolean plain = job.spec.getGang() == null && next.task().getMaxPer().isEmpty();
      Tried tried = new Tried(job.queue(), next.priority, next.shape());
      if (!Rights.anyIn(pool, job.queue(), next.priority)) {
        order.skip(job.queue());
        continue;
      }
      if (job.mayPreempt && !(plain && failed.contains(tried)) && !heldBack(next)) {
        evicted |= evictFor(next, round);
        if (plain && next.inLine && !heldBack(next)) {
          failed.add(tried);
        }
      }
      if (next.inLine) {
        order.skip(next);
      }
    }
    order.rewind();
    pool.preemptAtMs = Math.min(pool.preemptAtMs, round.nextOfAgeMs);
    if (!evicted && round.work > WORK_WITHOUT_PAUSE) {
      pool.preemptNotBeforeMs = pool.nowMs + round.work / WORK_PER_MS_OF_PAUSE;
    }
  }

  /** Whether a limit that no eviction lifts would still hold it back. */
  private static boolean heldBack(Variant variant) {
    Caps.Block block = Caps.block(variant.job, Caps.nextRequest(variant));
    return block != null && block.reason() != Reason.QUEUE_MAX;
  }

  /** In a full queue, the plan may also count on attempts elsewhere that were leaving already. */
  private Collection<Attempt> awaited(Variant variant, Eviction plan) {
    boolean full = Caps.block(variant.job, Caps.nextRequest(variant)) != null;
    return full ? pool.deadlines.stream().filter(Attempt::leaving).toList() : plan.victims;
  }

  /** Carries out plans for one instance after another, or for a gang. True if there was any. */
  private boolean evictFor(Variant variant, Round round) {
    Job job = variant.job;
    Planner planner = new Planner(pool, variant, round);
    boolean any = false;
    while (variant.inLine && !heldBack(variant) && round.work < WORK_PER_ROUND && pool.budget > 0) {
      Eviction plan = planner.plan();
      if (plan == null) {
        break;
      }
      plan.victims.forEach(
          victim -> tasks.stop(victim, StopCause.PREEMPTED, "evicted for " + job.name));
      Collection<Attempt> awaited = awaited(variant, plan);
      for (Spot spot : plan.spots) {
        tasks.claim(job.instances.get(spot.variant().ready.first()), spot, awaited);
      }
      pool.budget--;
      pool.reserveNothingFor(job);
      line.refresh(job);
      any = true;
    }
    return any;
  }
}
