package dev.berth.engine.preemption;

import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds whom to evict for a variant's next instances, or for its gang. It changes nothing. */
final class Planner {
  /**
   * An array's instances are planned together, up to this many, since one victim may house several.
   */
  private static final int MAX_TOGETHER = 256;

  private static final long WORK_PER_INSTANCE = 5;

  private record Kind(Queue queue, int priority, Shape shape, Rights.Extent extent) {}

  private final Pool pool;
  private final Round round;

  /** Jobs that differ in nothing that matters here share their sites. */
  private final Map<Kind, Sites> shared = new HashMap<>();

  Planner(Pool pool, Round round) {
    this.pool = pool;
    this.round = round;
  }

  @Nullable Eviction plan(Variant variant) {
    Job job = variant.job;
    // Counting must start before a plan adds spots that no instance has yet.
    job.variants.forEach(role -> role.task().getMaxPer().keySet().forEach(job.spread::track));
    if (job.gang.gathering()) {
      return new GangPlanner(pool, round, job).plan();
    }
    if (round.nodesFor(variant).isEmpty()) {
      return null;
    }
    Rights rights = new Rights(pool, job, variant.request(), round);
    int wanted = together(variant, rights);
    Eviction plan = planInstances(variant, rights, wanted);
    return plan == null && wanted > 1 && rights.scope != pool.root
        ? planInstances(variant, rights, 1)
        : plan;
  }

  /** How many instances have the same rights as the first, and no other limit in their way. */
  private int together(Variant variant, Rights rights) {
    Job job = variant.job;
    Integer maxRunning = job.spec.getMaxRunning();
    int most =
        Math.min(
            Math.min(MAX_TOGETHER, variant.ready.size()),
            maxRunning == null ? MAX_TOGETHER : maxRunning - job.instances.occupied);
    int count = 1;
    while (count < most) {
      Tally total = new Tally().add(variant.request(), count + 1L);
      if (Preemptor.heldBack(job, total)
          || !new Rights(pool, job, total, round).extent().equals(rights.extent())) {
        break;
      }
      count++;
      round.work += WORK_PER_INSTANCE;
    }
    return count;
  }

  private @Nullable Eviction planInstances(Variant variant, Rights rights, int wanted) {
    Job job = variant.job;
    Eviction plan = new Eviction(job, rights, round, variant.shape().endsBy(pool.nowMs));
    Kind kind = kindOf(variant, rights);
    Supplier<Sites> fresh = () -> new Sites(job, round.nodesFor(variant));
    Sites sites = kind == null ? fresh.get() : shared.computeIfAbsent(kind, unused -> fresh.get());
    int housed = sites.house(plan, variant, wanted);
    plan.uncountSpots();
    if (housed == 0) {
      return null;
    }
    if (!new FullQueue(pool, round).complete(plan, new Tally().add(variant.request(), housed))) {
      // The sites have been spent on a plan that came to nothing.
      shared.remove(kind);
      return null;
    }
    return plan;
  }

  /** Null if where the job may go depends on the job. */
  private static @Nullable Kind kindOf(Variant variant, Rights rights) {
    return variant.job.spec.getGang() == null && variant.task().getMaxPer().isEmpty()
        ? new Kind(variant.job.queue(), variant.priority, variant.shape(), rights.extent())
        : null;
  }

  /** Whether this round has found that there is no place for the variant's kind. */
  boolean ruledOut(Variant variant) {
    Sites sites =
        shared.get(kindOf(variant, new Rights(pool, variant.job, variant.request(), round)));
    return sites != null && sites.spent();
  }
}
