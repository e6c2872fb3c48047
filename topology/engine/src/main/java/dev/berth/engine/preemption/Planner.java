package dev.berth.engine.preemption;

import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.GangFit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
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
      return planGang(job);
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
    Eviction whole = finish(job, plan, housed > 0, new Tally().add(variant.request(), housed));
    if (whole == null && housed > 0) {
      // The sites have been spent on a plan that came to nothing.
      shared.remove(kind);
    }
    return whole;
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

  private @Nullable Eviction planGang(Job job) {
    Map<Variant, Integer> needs = job.gang.needs();
    Tally total = job.gang.total();
    Rights rights = new Rights(pool, job, total, round);
    long endsByMs =
        needs.keySet().stream()
            .mapToLong(role -> role.shape().endsBy(pool.nowMs))
            .max()
            .orElseThrow();
    List<Node> open = pool.cluster.nodes.values().stream().filter(Node::open).toList();
    List<Eviction> plans = new ArrayList<>();
    for (List<Node> domain : GangFit.domains(job, open)) {
      Eviction plan = cheapestFirst(job, new Eviction(job, rights, round, endsByMs), domain);
      if (plan == null && needs.size() > 1) {
        plan = fittingFirst(job, new Eviction(job, rights, round, endsByMs), domain);
      }
      if (plan != null) {
        plans.add(plan);
      }
    }
    return plans.stream()
        .min(Comparator.comparing(plan -> Victims.of(plan.units, 1), Victims.CHEAPEST))
        .orElse(null);
  }

  /** Houses the roles one after another, the largest first, each where it costs least. */
  private @Nullable Eviction cheapestFirst(Job job, Eviction plan, List<Node> nodes) {
    Map<Variant, Integer> needs = job.gang.needs();
    boolean housed = true;
    for (Variant role : needs.keySet().stream().sorted(Gang.SMALLEST_FIRST.reversed()).toList()) {
      int wanted = needs.getOrDefault(role, 0);
      housed = housed && new Sites(job, nodes).house(plan, role, wanted) == wanted;
    }
    return finish(job, plan, housed, job.gang.total());
  }

  /**
   * For a tight fit: lays the gang out as if all who may be evicted were gone, then evicts for
   * that.
   */
  private @Nullable Eviction fittingFirst(Job job, Eviction plan, List<Node> nodes) {
    List<Spot> layout =
        GangFit.fit(
            job, nodes, node -> plan.roomWithout(node, plan.candidates(List.of(node))), false);
    if (layout == null) {
      return null;
    }
    for (Spot spot : layout) {
      Node node = spot.node();
      Victims victims =
          Victims.choose(
              plan, plan.candidates(List.of(node)), Sites.need(plan, spot.variant(), 1, node), 1);
      if (victims == null) {
        return finish(job, plan, false, job.gang.total());
      }
      victims.addTo(plan);
      plan.place(spot.variant(), node);
      job.spread.add(node, 1);
    }
    return finish(job, plan, true, job.gang.total());
  }

  /** Adds victims from anywhere under a full queue until its maximum admits the request. */
  private @Nullable Eviction finish(Job job, Eviction plan, boolean housed, Tally request) {
    plan.spots.forEach(spot -> job.spread.add(spot.node(), -1));
    if (!housed) {
      return null;
    }
    if (plan.lackInQueues(request) != null) {
      Victims victims =
          Victims.choose(
              plan,
              plan.candidates(pool.cluster.nodes.values()),
              () -> plan.lackInQueues(request),
              1);
      if (victims == null) {
        return null;
      }
      victims.addTo(plan);
    }
    plan.spareNeedless(request);
    return plan;
  }
}
