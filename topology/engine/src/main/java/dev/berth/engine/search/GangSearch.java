package dev.berth.engine.search;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.PlacementPolicy;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.Cluster;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.ReservationAccess;
import dev.berth.engine.state.Shape;
import dev.berth.engine.state.Spot;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds room for a gang's minimum. One with {@code within} or {@code maxPer} takes a look at every
 * node that has room, so what a search finds out is kept for the gangs behind it.
 */
final class GangSearch {
  /** The room that a search may use: without an access all that is free, and none on some nodes. */
  private record Kept(@Nullable ReservationAccess access, Set<String> avoided) {
    Room roomOn(Node node, long endsByMs) {
      if (avoided.contains(node.name)) {
        return NO_ROOM;
      }
      return access == null ? node.free() : node.roomFor(access.endsBy(node, endsByMs));
    }
  }

  private static final Room NO_ROOM = MutableRoom.of(Resources.NONE);

  private record Question(GangKind kind, Kept kept) {}

  private record Place(
      Shape shape, int perNode, @Nullable String within, Kept kept, long endsByMs) {}

  private record Moment(long freeings, long lastAttemptId, long nowMs) {}

  private final Pool pool;
  private final Cluster cluster;

  /** Holds until any room changes. */
  private final Map<Question, Boolean> fits = new HashMap<>();

  /**
   * How many members the best domain can take. It holds until a node gains room, or time passes.
   */
  private final Map<Place, Long> mostPlaces = new HashMap<>();

  private Moment knownAt = new Moment(-1, 0, 0);

  GangSearch(Pool pool) {
    this.pool = pool;
    this.cluster = pool.cluster;
  }

  void forget() {
    fits.clear();
    mostPlaces.clear();
  }

  boolean fitsButForKeptRoom(Gang gang) {
    Kept kept = new Kept(null, Set.of());
    Boolean known = known(new Question(GangKind.of(gang), kept));
    return known != null ? known : find(gang, kept) != null;
  }

  /** Prefers nodes on which none of its members has failed lately. */
  @Nullable List<Spot> find(Gang gang, ReservationAccess access) {
    List<Spot> spots = find(gang, new Kept(access, Set.of()));
    Set<String> avoided = new HashSet<>();
    if (spots != null && gang.job.starts() > 0) {
      gang.job.instances.forEachObject(gang.members(), member -> avoided.addAll(member.failedOn()));
    }
    return spots != null && spots.stream().anyMatch(spot -> avoided.contains(spot.node().name))
        ? requireNonNullElse(find(gang, new Kept(access, avoided)), spots)
        : spots;
  }

  private @Nullable List<Spot> find(Gang gang, Kept kept) {
    if (gang.total().get(Resources.CPU) > cluster.freeCpu()) {
      return null;
    }
    Question question = new Question(GangKind.of(gang), kept);
    if (Boolean.FALSE.equals(known(question))) {
      return null;
    }
    List<Spot> spots = search(gang, question.kind(), kept);
    fits.put(question, spots != null);
    return spots;
  }

  private @Nullable Boolean known(Question question) {
    Moment now = new Moment(cluster.freeings(), pool.lastAttemptId(), pool.nowMs());
    if (!now.equals(knownAt)) {
      fits.clear();
      if (now.freeings() != knownAt.freeings() || now.nowMs() != knownAt.nowMs()) {
        mostPlaces.clear();
      }
      knownAt = now;
    }
    return fits.get(question);
  }

  private @Nullable List<Spot> search(Gang gang, GangKind kind, Kept kept) {
    // The gang holds its room until its last member ends.
    long endsByMs = gang.endsBy(pool.nowMs());
    Function<Node, Room> roomOf = node -> kept.roomOn(node, endsByMs);
    // Where only room matters, a node for each member is all that any role can need.
    int enough = kind.onlyRoomMatters() ? gang.min() : Integer.MAX_VALUE;
    Set<Node> candidates = new HashSet<>();
    for (GangKind.Role role : kind.roles()) {
      int perNode = role.maxPer().getOrDefault("node", Limits.GANG_INSTANCES);
      Place place = new Place(role.shape(), perNode, kind.within(), kept, endsByMs);
      if (mostPlaces.getOrDefault(place, Long.MAX_VALUE) < role.count()) {
        return null;
      }
      List<Node> found = withRoom(role.shape(), roomOf, enough);
      if (found.size() < enough) {
        long most = mostPlaces(place, found, roomOf);
        mostPlaces.put(place, most);
        if (most < role.count()) {
          return null;
        }
      }
      candidates.addAll(found);
    }
    List<Node> nodes = candidates.stream().sorted(cluster::prefer).toList();
    boolean spread = pool.spec().getPlacement() == PlacementPolicy.SPREAD;
    return GangFit.inPass(gang, pool.effort).fit(nodes, roomOf, spread);
  }

  private List<Node> withRoom(Shape shape, Function<Node, Room> roomOf, int enough) {
    List<Node> found = new ArrayList<>();
    cluster.first(
        shape,
        -1,
        node ->
            roomOf.apply(node).fits(shape.request) && found.add(node) && found.size() == enough);
    pool.effort.spendOnLayout(found.size());
    return found;
  }

  private static long mostPlaces(Place place, List<Node> nodes, Function<Node, Room> roomOf) {
    Map<String, Long> byDomain = new HashMap<>();
    for (Node node : nodes) {
      String domain = place.within() == null ? "" : node.labels().get(place.within());
      if (domain != null) {
        long places = roomOf.apply(node).copiesOf(place.shape().request, place.perNode());
        byDomain.merge(domain, places, Long::sum);
      }
    }
    return byDomain.values().stream().max(Comparator.naturalOrder()).orElse(0L);
  }
}
