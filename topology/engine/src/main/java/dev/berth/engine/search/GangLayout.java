package dev.berth.engine.search;

import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The search for a gang's spots in one domain. The members with the fewest places go first, on the
 * nodes in the order given, and the search backtracks within a budget. Members of one shape need no
 * backtracking, so the usual gang costs one walk over the nodes.
 */
final class GangLayout {
  private record Group(Variant variant, int count, long places) {}

  private record Counted(String label, String value) {}

  private static final Comparator<Group> HARDEST_FIRST =
      Comparator.comparingLong(Group::places)
          .thenComparing(Group::variant, Gang.SMALLEST_FIRST.reversed())
          .thenComparing(group -> Objects.toString(group.variant().role, ""));

  private final List<Node> nodes;
  private final List<MutableRoom> rooms;
  private final List<Group> groups;
  private final Set<String> labels = new HashSet<>();
  private final Map<Counted, Integer> perLabel = new HashMap<>();
  private final List<Spot> spots = new ArrayList<>();
  private final List<MutableRoom> spotRooms = new ArrayList<>();

  /** Whether each node meets the same roles' constraints as the one before, once asked. */
  private final @Nullable Boolean[] matchesAlike;

  private boolean spread;
  private int steps;
  private int mostSteps;

  /** The rooms are its own to change. */
  GangLayout(Map<Variant, Integer> needs, List<Node> nodes, List<MutableRoom> rooms) {
    this.nodes = nodes;
    this.rooms = rooms;
    this.matchesAlike = new Boolean[nodes.size()];
    this.groups =
        needs.entrySet().stream()
            .map(need -> new Group(need.getKey(), need.getValue(), places(need.getKey())))
            .sorted(HARDEST_FIRST)
            .toList();
    needs.keySet().forEach(variant -> labels.addAll(variant.task().getMaxPer().keySet()));
  }

  boolean hasPlacesForEach() {
    return groups.stream().allMatch(group -> group.places() >= group.count());
  }

  long fewestPlaces() {
    return groups.get(0).places();
  }

  /** What a search takes at most if it never goes back. */
  int plainSteps() {
    return nodes.size() * groups.size();
  }

  /** What the last search took. */
  int steps() {
    return steps;
  }

  List<Spot> spots() {
    return spots;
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

  boolean search(boolean spreadOut, int budget) {
    spread = spreadOut;
    steps = 0;
    mostSteps = budget;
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
    for (int at = from; at < nodes.size() && ++steps < mostSteps; at++) {
      if (!last && at > from && likeTheOneBefore(at)) {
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

  /** Whether what failed on the node before must fail on this one. */
  private boolean likeTheOneBefore(int at) {
    Room before = rooms.get(at - 1);
    return labels.isEmpty()
        && before.looksLike(rooms.get(at))
        && before.amounts().covers(rooms.get(at).amounts())
        && matchesAlike(at);
  }

  private boolean matchesAlike(int at) {
    Boolean alike = matchesAlike[at];
    if (alike == null) {
      alike =
          groups.stream()
              .map(group -> group.variant().shape())
              .allMatch(shape -> shape.matches(nodes.get(at - 1)) == shape.matches(nodes.get(at)));
      matchesAlike[at] = alike;
    }
    return alike;
  }

  private boolean take(Variant variant, int at) {
    Node node = nodes.get(at);
    MutableRoom room = rooms.get(at);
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
    return new Counted(label, node.valueOf(label));
  }
}
