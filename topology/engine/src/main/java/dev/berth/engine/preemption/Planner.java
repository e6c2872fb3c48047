package dev.berth.engine.preemption;

import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.GangFit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds whom to evict for a variant's next instance, or for its gang. It changes nothing. */
final class Planner {
  /** Once one node will do, this many more are compared with it. */
  private static final int COMPARED_NODES = 32;

  /** A node, and its attempts that may be evicted, those first to go first. */
  private record Site(Node node, List<Attempt> candidates) {}

  private static final Comparator<Site> MOST_PROMISING =
      Comparator.comparing(
          site -> site.candidates().isEmpty() ? null : site.candidates().get(0),
          Comparator.nullsFirst(Eviction.FIRST_TO_GO));

  private final Pool pool;
  private final Variant variant;
  private final Job job;
  private final Round round;

  /** Kept from one instance to the next for as long as the rights stay the same. */
  private final Map<Variant, List<Site>> sites = new HashMap<>();

  private Rights rights;

  Planner(Pool pool, Variant variant, Round round) {
    this.pool = pool;
    this.variant = variant;
    this.job = variant.job;
    this.round = round;
    this.rights = new Rights(pool, job, Caps.nextRequest(variant), round);
  }

  @Nullable Eviction plan() {
    Tally request = Caps.nextRequest(variant);
    Rights now = new Rights(pool, job, request, round);
    if (!now.sameAs(rights)) {
      rights = now;
      sites.clear();
    }
    if (!job.gang.gathering()) {
      return plan(List.of(variant), null, request);
    }
    List<Variant> members = new ArrayList<>();
    job.gang.needs().forEach((role, count) -> members.addAll(Collections.nCopies(count, role)));
    members.sort(
        Comparator.<Variant>comparingLong(role -> sitesOf(role).size())
            .thenComparingDouble(role -> -role.request().dominantShare(pool.cluster.capacity)));
    Eviction best = null;
    for (List<Node> domain : GangFit.domains(job, List.copyOf(pool.cluster.nodes.values()))) {
      Eviction plan = plan(members, new HashSet<>(domain), request);
      if (plan != null
          && (best == null || Eviction.CHEAPEST.compare(plan.victims, best.victims) < 0)) {
        best = plan;
      }
    }
    return best;
  }

  private @Nullable Eviction plan(
      List<Variant> members, @Nullable Set<Node> domain, Tally request) {
    Eviction plan = new Eviction(pool, rights, round);
    Map<Variant, List<Site>> open = domain == null ? sites : new HashMap<>();
    boolean placed = true;
    for (int i = 0; i < members.size() && placed; i++) {
      Variant member = members.get(i);
      placed =
          place(
              plan,
              member,
              domain == null
                  ? sitesOf(member)
                  : open.computeIfAbsent(member, role -> within(domain, role)));
    }
    plan.spots.forEach(spot -> job.spread.add(spot.node(), -1));
    return placed && makeQueueRoom(plan, request) ? plan : null;
  }

  private List<Site> within(Set<Node> domain, Variant role) {
    return sitesOf(role).stream()
        .filter(site -> domain.contains(site.node()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private List<Site> sitesOf(Variant role) {
    return sites.computeIfAbsent(
        role,
        r -> {
          // Counting starts now, before a plan adds spots that no instance has yet.
          job.variants.forEach(v -> v.task().getMaxPer().keySet().forEach(job.spread::track));
          List<Site> found = new ArrayList<>();
          for (Node node : pool.cluster.nodes.values()) {
            round.work++;
            if (node.open() && role.shape().fitsEmpty(node)) {
              found.add(new Site(node, candidates(node.attempts.values().stream())));
            }
          }
          found.sort(MOST_PROMISING);
          return found;
        });
  }

  private List<Attempt> candidates(Stream<Attempt> attempts) {
    List<Attempt> all = attempts.toList();
    round.work += all.size();
    return all.stream().filter(rights::covers).sorted(Eviction.FIRST_TO_GO).toList();
  }

  /** Adds the cheapest spot for one instance to the plan, dropping the sites that cannot serve. */
  private boolean place(Eviction plan, Variant member, List<Site> open) {
    Node bestNode = null;
    Set<Attempt> best = null;
    List<Site> usable = new ArrayList<>();
    int seen = 0;
    while (seen < open.size()
        && usable.size() <= COMPARED_NODES
        && (best == null || best.size() > plan.victims.size())) {
      Site site = open.get(seen++);
      Node node = site.node();
      Set<Attempt> gone =
          job.allows(member, node)
              ? plan.cheapest(
                  site.candidates().stream().filter(attempt -> !attempt.stopping()).toList(),
                  victims -> lack(plan.roomOn(node, member, victims), member.request()))
              : null;
      if (gone != null) {
        usable.add(site);
        if (best == null || Eviction.CHEAPEST.compare(gone, best) < 0) {
          best = gone;
          bestNode = node;
        }
      }
    }
    open.subList(0, seen).clear();
    open.addAll(0, usable);
    if (best == null || bestNode == null) {
      return false;
    }
    plan.victims = best;
    plan.spots.add(
        new Spot(member, bestNode, plan.roomOn(bestNode, member, best).pick(member.request())));
    job.spread.add(bestNode, 1);
    return true;
  }

  private static @Nullable Tally lack(Room room, Tally request) {
    if (room.fits(request)) {
      return null;
    }
    Tally lack = new Tally();
    for (int resource = 0; resource < request.size(); resource++) {
      long has = resource == Tally.GPU ? room.largestGpu() : Long.MAX_VALUE;
      long asked = request.get(resource);
      lack.set(resource, asked == 0 ? 0 : asked - Math.min(has, room.amounts().get(resource)));
    }
    return lack;
  }

  /** Adds victims from anywhere under a full queue until its maximum admits the request. */
  private boolean makeQueueRoom(Eviction plan, Tally request) {
    if (lackInQueues(plan.victims, request) == null) {
      return true;
    }
    List<Attempt> anywhere =
        candidates(
            pool.cluster.nodes.values().stream().flatMap(node -> node.attempts.values().stream()));
    Set<Attempt> gone = plan.cheapest(anywhere, victims -> lackInQueues(victims, request));
    if (gone != null) {
      plan.victims = gone;
    }
    return gone != null;
  }

  private @Nullable Tally lackInQueues(Set<Attempt> victims, Tally request) {
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      Tally use = queue.settled();
      for (Attempt victim : victims) {
        use.add(victim.request(), queue.contains(victim.job().queue()) ? -1 : 0);
      }
      if (!queue.max.admits(use, request)) {
        return queue.max.excess(use, request);
      }
    }
    return null;
  }
}
