package dev.berth.engine.search;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.PlacementPolicy;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.BacklogWriter;
import dev.berth.engine.state.Cluster;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.ReservationAccess;
import dev.berth.engine.state.Shape;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.TrialSpread;
import dev.berth.engine.state.Variant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best place for waiting work. A shape that fitted nowhere sleeps: it is tried again only
 * on the nodes that have gained room since.
 */
public final class NodeSearch {
  private static final List<NodeObstacle> OF_SHAPE = NodeObstacle.of(NodeObstacle.Scope.SHAPE);
  private static final List<NodeObstacle> OF_JOB = NodeObstacle.of(NodeObstacle.Scope.JOB);

  private final Pool pool;
  private final BacklogWriter backlog;
  private final Cluster cluster;
  private final GpuPacking packing;
  private final GangSearch gangs;

  /** Whether the last walk met room for the shape, even if the job itself could not go there. */
  private boolean sawRoom;

  public NodeSearch(Pool pool, BacklogWriter backlog) {
    this.backlog = backlog;
    this.pool = pool;
    this.cluster = pool.cluster;
    this.packing = new GpuPacking(pool.gpuDemand);
    this.gangs = new GangSearch(pool);
  }

  /** Makes what a pass spends on gangs the same as if the pool had just been loaded. */
  public void beginPass() {
    gangs.forget();
  }

  /** Places for what the variant asks for next, one instance or its gang's minimum, or null. */
  public @Nullable List<Spot> findNext(Variant variant, ReservationAccess access) {
    Gang gang = variant.job.gatheringGang();
    if (gang != null) {
      return gangs.find(gang, access);
    }
    Spot spot = find(variant, access, node -> clear(OF_JOB, variant, node, Time.NONE));
    List<String> failedOn = spot == null ? List.of() : variant.nextFailedOn();
    if (spot != null && failedOn.contains(spot.node().name)) {
      spot = requireNonNullElse(findElsewhere(variant, access, failedOn), spot);
    }
    return spot == null ? null : List.of(spot);
  }

  /** A place on none of these nodes, or else on any but the last of them, or null. */
  public @Nullable Spot findElsewhere(Variant variant, List<String> avoided) {
    return findElsewhere(variant, ReservationAccess.NONE, avoided);
  }

  private @Nullable Spot findElsewhere(
      Variant variant, ReservationAccess access, List<String> avoided) {
    Predicate<Node> allowed = node -> clear(OF_JOB, variant, node, Time.NONE);
    Spot spot = find(variant, access, allowed.and(node -> !avoided.contains(node.name)));
    return spot != null || avoided.size() < 2
        ? spot
        : findElsewhere(variant, access, List.of(avoided.get(avoided.size() - 1)));
  }

  /** A place for an instance that is to give up the places which the spread leaves out, or null. */
  public @Nullable Spot findReplacement(
      Variant variant, TrialSpread spread, ReservationAccess access) {
    return find(
        variant,
        pool.reservations().isEmpty() ? ReservationAccess.NONE : access,
        node ->
            OF_JOB.stream()
                .noneMatch(
                    obstacle ->
                        obstacle == NodeObstacle.SPREAD
                            ? !spread.allows(variant, node)
                            : obstacle.bars(variant, node, Time.NONE)));
  }

  private @Nullable Spot find(Variant variant, ReservationAccess access, Predicate<Node> allowed) {
    Shape shape = variant.shape();
    // What is known of a shape holds only for searches that leave all reserved room alone.
    boolean plain = access.want() == null;
    long fullAt = plain ? shape.fullAt() : -1;
    if (fullAt == cluster.freeings()) {
      return null;
    }
    long endsByMs = shape.endsBy(pool.nowMs());
    Predicate<Node> usable =
        node -> hasRoom(variant, node, access.endsBy(node, endsByMs)) && allowed.test(node);
    sawRoom = false;
    Node node = cluster.first(shape, fullAt, usable);
    if (node == null) {
      if (!sawRoom && plain) {
        backlog.noteFull(shape);
      }
      return null;
    }
    boolean pack = pool.spec().getPlacement() == PlacementPolicy.PACK;
    if (pack && !node.hasGpus()) {
      node = cluster.balanced(node, shape, pool.root.used(), fullAt, usable);
    } else if (pack && packing.informed()) {
      GpuPacking.Contest contest = packing.contest(variant);
      cluster.first(
          shape,
          fullAt,
          rival ->
              usable.test(rival)
                  && contest.enter(rival, rival.roomFor(access.endsBy(rival, endsByMs))));
      return contest.winner();
    }
    return new Spot(
        variant, node, pick(node.roomFor(access.endsBy(node, endsByMs)), shape.request));
  }

  private List<Integer> pick(Room room, Resources request) {
    return pool.spec().getPlacement() == PlacementPolicy.SPREAD && request.get(Resources.GPU) > 0
        ? room.pick(request, Comparator.comparingInt(device -> -room.device(device)))
        : room.pick(request);
  }

  private boolean hasRoom(Variant variant, Node node, long endsByMs) {
    boolean fits = clear(OF_SHAPE, variant, node, endsByMs);
    sawRoom |= fits;
    return fits;
  }

  private static boolean clear(
      List<NodeObstacle> obstacles, Variant variant, Node node, long endsByMs) {
    for (int i = 0; i < obstacles.size(); i++) {
      if (obstacles.get(i).bars(variant, node, endsByMs)) {
        return false;
      }
    }
    return true;
  }

  /** Whether one task of a waiting shape could start somewhere, leaving kept room alone. */
  public boolean fitsSomewhere(Shape shape) {
    if (shape.fullAt() == cluster.freeings()) {
      return false;
    }
    long endsByMs = shape.endsBy(pool.nowMs());
    Variant any = shape.waiting().iterator().next();
    if (cluster.first(shape, shape.fullAt(), node -> hasRoom(any, node, endsByMs)) != null) {
      return true;
    }
    backlog.noteFull(shape);
    return false;
  }

  /** Whether it would start if no room were kept for anyone. */
  public boolean fitsButForKeptRoom(Variant variant) {
    Gang gang = variant.job.gatheringGang();
    if (gang != null) {
      return gangs.fitsButForKeptRoom(gang);
    }
    return cluster.first(variant.shape(), -1, node -> clear(OF_JOB, variant, node, Time.NONE))
        != null;
  }
}
