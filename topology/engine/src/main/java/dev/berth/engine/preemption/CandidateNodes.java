package dev.berth.engine.preemption;

import static java.util.Objects.requireNonNull;

import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Variant;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Bounds;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The nodes on which evicting could house one shape, the cheapest first. Each is priced once, and
 * again only when it comes first, since a plan seldom makes another node cheaper. Pricing a large
 * pool would hold everything else up, so it stops at a bound until those are spent.
 */
final class CandidateNodes {

  private record Candidate(Node node, List<Attempt> candidates, Victims price) {}

  private final TreeSet<Candidate> sites =
      new TreeSet<>(
          Comparator.comparing(Candidate::price, Victims.CHEAPEST)
              .thenComparing(site -> site.node().name));

  private final List<Node> nodes;
  private final int compared;
  private final int mostCompared;
  private final int first;
  private int seen;

  /**
   * Evictors begin at different nodes, or the first nodes' old tasks would go before young ones.
   */
  CandidateNodes(Job evictor, List<Node> nodes, Bounds bounds) {
    this.nodes = nodes;
    this.compared = bounds.of(Bound.EVICTION_NODES);
    this.mostCompared = bounds.of(Bound.EVICTION_NODES_AT_MOST);
    this.first = nodes.size() <= compared ? 0 : (int) (evictor.id * compared % nodes.size());
  }

  boolean spent() {
    return sites.isEmpty() && seen == nodes.size();
  }

  /** Returns whether any site is left, after looking for more if need be. */
  private boolean refill(Eviction plan, Variant variant, int wanted) {
    if (!sites.isEmpty()) {
      return true;
    }
    int harmless = 0;
    while (seen < nodes.size() && harmless < compared && sites.size() < mostCompared) {
      Node node = nodes.get((first + seen++) % nodes.size());
      if (node.open() && variant.shape().fitsEmpty(node)) {
        Candidate site = offer(plan, variant, wanted, node, plan.candidates(List.of(node)));
        harmless += site != null && site.price().protectedCount() == 0 ? 1 : 0;
      }
    }
    return !sites.isEmpty();
  }

  private @Nullable Candidate offer(
      Eviction plan, Variant variant, int wanted, Node node, List<Attempt> candidates) {
    Victims price =
        plan.spread.allows(variant, node)
                && plan.roomWithout(node, candidates).fits(variant.request())
            ? Victims.choose(plan, candidates, need(plan, variant, wanted, node), wanted)
            : null;
    if (price == null) {
      return null;
    }
    Candidate site = new Candidate(node, candidates, price);
    sites.add(site);
    return site;
  }

  static Victims.Need need(Eviction plan, Variant variant, int wanted, Node node) {
    return new Victims.Need() {
      @Override
      public @Nullable Resources lack() {
        return plan.lackOn(node, variant.request());
      }

      @Override
      public int housed() {
        return variant.maxPer().isEmpty() ? plan.room(node).copiesOf(variant.request(), wanted) : 1;
      }
    };
  }

  /**
   * Adds spots to the plan, with their victims, until there are this many or no more. Returns how
   * many.
   */
  int house(Eviction plan, Variant variant, int wanted) {
    int left = wanted;
    while (left > 0 && refill(plan, variant, left)) {
      Candidate stale = requireNonNull(sites.pollFirst());
      Candidate site = offer(plan, variant, left, stale.node(), stale.candidates());
      if (site != null
          && (sites.first().node() == site.node()
              || Victims.CHEAPEST.compare(site.price(), stale.price()) <= 0)) {
        site.price().addTo(plan);
        for (int i = 0; i < site.price().housed(); i++) {
          plan.place(variant, site.node());

          left--;
        }
      }
    }
    return wanted - left;
  }
}
