package dev.berth.engine.search;

import dev.berth.avro.PlacementPolicy;
import dev.berth.engine.model.Cluster;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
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
  /** Which of the room that is kept for others a search leaves alone. */
  enum Kept {
    ALL,
    CLAIMED,
    NONE
  }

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

  boolean fits(Job job, Kept kept) {
    Boolean known = known(new Question(GangKind.of(job), kept));
    return known != null ? known : find(job, kept) != null;
  }

  @Nullable List<Spot> find(Job job, Kept kept) {
    if (job.gang.total().get(Tally.CPU) > cluster.freeCpu()) {
      return null;
    }
    Question question = new Question(GangKind.of(job), kept);
    if (Boolean.FALSE.equals(known(question))) {
      return null;
    }
    List<Spot> spots = search(job, question.kind(), kept);
    fits.put(question, spots != null);
    return spots;
  }

  private @Nullable Boolean known(Question question) {
    Moment now = new Moment(cluster.freeings, pool.lastAttemptId, pool.nowMs);
    if (!now.equals(knownAt)) {
      fits.clear();
      if (now.freeings() != knownAt.freeings() || now.nowMs() != knownAt.nowMs()) {
        mostPlaces.clear();
      }
      knownAt = now;
    }
    return fits.get(question);
  }

  private @Nullable List<Spot> search(Job job, GangKind kind, Kept kept) {
    // The gang holds its room until its last member ends.
    long endsByMs =
        kept == Kept.ALL
            ? kind.roles().stream()
                .map(role -> role.shape().endsBy(pool.nowMs))
                .max(Long::compare)
                .orElseThrow()
            : Time.NONE;
    Function<Node, Room> roomOf = node -> kept == Kept.NONE ? node.free : node.roomFor(endsByMs);
    // Where only room matters, a node for each member is all that any role can need.
    int enough = kind.onlyRoomMatters() ? job.gang.min() : Integer.MAX_VALUE;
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
    boolean spread = pool.spec.getPlacement() == PlacementPolicy.SPREAD;
    return GangFit.inPass(job, pool.effort).fit(nodes, roomOf, spread);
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
      String domain = place.within() == null ? "" : node.labels.get(place.within());
      if (domain != null) {
        long places = roomOf.apply(node).copiesOf(place.shape().request, place.perNode());
        byDomain.merge(domain, places, Long::sum);
      }
    }
    return byDomain.values().stream().max(Comparator.naturalOrder()).orElse(0L);
  }
}
