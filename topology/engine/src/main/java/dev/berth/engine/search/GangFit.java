package dev.berth.engine.search;

import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Spread;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits a gang's minimum on given rooms, changing none of them. The members with the fewest places
 * go first, on the nodes in the order given, and the search backtracks within a budget. Members of
 * one shape need no backtracking, so the usual gang costs one walk over the nodes.
 */
public final class GangFit {
  private static final int BUDGET = 50_000;

  private record Group(Variant variant, int count, long places) {}

  private record Counted(String label, String value) {}

  private static final Comparator<Group> HARDEST_FIRST =
      Comparator.comparingLong(Group::places)
          .thenComparing(Group::variant, Gang.SMALLEST_FIRST.reversed())
          .thenComparing(group -> Objects.toString(group.variant().role, ""));

  private final List<Node> nodes;
  private final List<Room> rooms;
  private final List<Group> groups;
  private final Set<String> labels = new HashSet<>();
  private final Map<Counted, Integer> perLabel = new HashMap<>();
  private final List<Spot> spots = new ArrayList<>();
  private final List<Room> spotRooms = new ArrayList<>();
  private boolean spread;
  private int budget;

  private GangFit(Map<Variant, Integer> needs, List<Node> nodes, Function<Node, Room> roomOf) {
    this.nodes = nodes;
    this.rooms = nodes.stream().map(node -> roomOf.apply(node).copy()).toList();
    this.groups =
        needs.entrySet().stream()
            .map(need -> new Group(need.getKey(), need.getValue(), places(need.getKey())))
            .sorted(HARDEST_FIRST)
            .toList();
    needs.keySet().forEach(variant -> labels.addAll(variant.task().getMaxPer().keySet()));
  }

  /**
   * A spot for each member, or null. With {@code spread}, members share nodes only if they must.
   */
  public static @Nullable List<Spot> fit(
      Job job, List<Node> nodes, Function<Node, Room> roomOf, boolean spread) {
    Map<Variant, Integer> needs = job.gang.needs();
    Stream<GangFit> searches =
        domains(job, nodes).stream().map(domain -> new GangFit(needs, domain, roomOf));
    int all = job.instances.ids.size();
    if (job.gang.within() != null && all > job.gang.min()) {
      // The members beyond the minimum must follow into the same place.
      searches =
          searches.sorted(
              Comparator.comparingLong(search -> -Math.min(all, search.groups.get(0).places())));
    }
    for (Iterator<GangFit> each = searches.iterator(); each.hasNext(); ) {
      GangFit search = each.next();
      if (search.enoughInAll(job) && (search.run(spread) || search.run(!spread))) {
        return search.spots;
      }
    }
    return null;
  }

  /** The sets of nodes that the gang's {@code within} allows, in the order of their first nodes. */
  public static Collection<List<Node>> domains(Job job, List<Node> nodes) {
    String within = job.gang.within();
    if (within == null) {
      return List.of(nodes);
    }
    Map<String, List<Node>> domains = new LinkedHashMap<>();
    for (Node node : nodes) {
      String value = node.labels.get(within);
      if (value != null) {
        domains.computeIfAbsent(value, v -> new ArrayList<>()).add(node);
      }
    }
    return domains.values();
  }

  static boolean onlyRoomMatters(Job job, Map<Variant, Integer> needs) {
    return job.gang.within() == null
        && needs.keySet().stream().allMatch(variant -> variant.task().getMaxPer().isEmpty());
  }

  private long places(Variant variant) {
    long places = 0;
    for (int i = 0; i < nodes.size(); i++) {
      if (variant.shape().matches(nodes.get(i))) {
        places += rooms.get(i).copiesOf(variant.request(), Limits.GANG_INSTANCES);
      }
    }
    return places;
  }

  private boolean enoughInAll(Job job) {
    if (groups.stream().anyMatch(group -> group.places() < group.count())) {
      return false;
    }
    if (groups.size() == 1) {
      return true;
    }
    Tally all = new Tally();
    for (Room room : rooms) {
      Tally usable = room.amounts().copy();
      usable.raiseTo(new Tally());
      all.add(usable, 1);
    }
    return all.covers(job.gang.total());
  }

  private boolean run(boolean spreadOut) {
    spread = spreadOut;
    budget = BUDGET + nodes.size() * groups.size();
    return place(0, 0, groups.get(0).count());
  }

  /** Places what is left of a group on the nodes from an index on, and then the later groups. */
  private boolean place(int index, int from, int left) {
    boolean last = index == groups.size() - 1;
    if (left == 0) {
      return last || place(index + 1, 0, groups.get(index + 1).count());
    }
    Group group = groups.get(index);
    int perNode = spread ? (group.count() + nodes.size() - 1) / nodes.size() : left;
    int mark = spots.size();
    for (int at = from; at < nodes.size() && --budget > 0; at++) {
      if (!last && at > from && interchangeable(at - 1, at)) {
        continue;
      }
      int taken = 0;
      while (taken < perNode && spots.size() - mark < left && take(group.variant(), at)) {
        taken++;
      }
      if (last && spots.size() - mark == left) {
        return true;
      }
      // With nothing after it, whatever a node can take is right. Otherwise try fewer.
      for (; taken > 0 && !(last && labels.size() < 2); taken--) {
        if (place(index, at + 1, left - taken)) {
          return true;
        }
        undo();
      }
    }
    while (spots.size() > mark) {
      undo();
    }
    return false;
  }

  /** Whether what failed on one node must fail on the other. */
  private boolean interchangeable(int a, int b) {
    Node first = nodes.get(a);
    Node second = nodes.get(b);
    return labels.isEmpty()
        && rooms.get(a).looksLike(rooms.get(b))
        && rooms.get(a).amounts().covers(rooms.get(b).amounts())
        && groups.stream()
            .map(group -> group.variant().shape())
            .allMatch(shape -> shape.matches(first) == shape.matches(second));
  }

  private boolean take(Variant variant, int at) {
    Node node = nodes.get(at);
    Room room = rooms.get(at);
    if (!room.fits(variant.request()) || !variant.shape().matches(node)) {
      return false;
    }
    for (Map.Entry<String, Integer> max : variant.task().getMaxPer().entrySet()) {
      if (perLabel.getOrDefault(counted(max.getKey(), node), 0) >= max.getValue()) {
        return false;
      }
    }
    Spot spot = new Spot(variant, node, room.pick(variant.request()));
    room.take(variant.request(), spot.devices());
    spots.add(spot);
    spotRooms.add(room);
    count(node, 1);
    return true;
  }

  private void undo() {
    Spot spot = spots.remove(spots.size() - 1);
    spotRooms.remove(spots.size()).give(spot.variant().request(), spot.devices());
    count(spot.node(), -1);
  }

  private void count(Node node, int sign) {
    labels.forEach(label -> perLabel.merge(counted(label, node), sign, Integer::sum));
  }

  private static Counted counted(String label, Node node) {
    return new Counted(label, Spread.valueOf(node, label));
  }
}
