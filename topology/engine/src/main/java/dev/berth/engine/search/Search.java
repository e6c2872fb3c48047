package dev.berth.engine.search;

import dev.berth.avro.PlacementPolicy;
import dev.berth.engine.model.Cluster;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the best place for waiting work. A shape that fitted nowhere sleeps: it is tried again only
 * on the nodes that have gained room since.
 */
public final class Search {
  private final Pool pool;
  private final Cluster cluster;
  private final Packing packing;
  private final GangSearch gangs;

  /** Whether the last walk met room for the shape, even if the job itself could not go there. */
  private boolean sawRoom;

  public Search(Pool pool) {
    this.pool = pool;
    this.cluster = pool.cluster;
    this.packing = new Packing(pool.mix);
    this.gangs = new GangSearch(pool);
  }

  /** Makes what a pass spends on gangs the same as if the pool had just been loaded. */
  public void beginPass() {
    gangs.forget();
  }

  /** Places for what the variant asks for next, one instance or its gang's minimum, or null. */
  public @Nullable List<Spot> findNext(Variant variant, boolean overReservation) {
    if (variant.job.gang.gathering()) {
      return gangs.find(
          variant.job, overReservation ? GangSearch.Kept.CLAIMED : GangSearch.Kept.ALL);
    }
    Spot spot = find(variant, overReservation);
    return spot == null ? null : List.of(spot);
  }

  /** The best place for one instance, or null. */
  public @Nullable Spot find(Variant variant, boolean overReservation) {
    Shape shape = variant.shape();
    long fullAt = overReservation ? -1 : shape.fullAt;
    if (fullAt == cluster.freeings) {
      return null;
    }
    long endsByMs = endsBy(shape, overReservation);
    Predicate<Node> usable =
        node -> hasRoom(node, shape, endsByMs) && variant.job.allows(variant, node);
    sawRoom = false;
    Node node = cluster.first(shape, fullAt, usable);
    if (node == null) {
      if (!sawRoom && !overReservation) {
        shape.fullAt = cluster.freeings;
      }
      return null;
    }
    if (node.hasGpus() && pool.spec.getPlacement() == PlacementPolicy.PACK && packing.informed()) {
      Packing.Contest contest = packing.contest(variant);
      cluster.first(
          shape,
          fullAt,
          rival -> usable.test(rival) && contest.enter(rival, rival.roomFor(endsByMs)));
      return contest.winner();
    }
    return new Spot(variant, node, pick(node.roomFor(endsByMs), shape.request));
  }

  private List<Integer> pick(Room room, Tally request) {
    return pool.spec.getPlacement() == PlacementPolicy.SPREAD && request.get(Tally.GPU) > 0
        ? room.pick(request, Comparator.comparingInt(device -> -room.device(device)))
        : room.pick(request);
  }

  private long endsBy(Shape shape, boolean overReservation) {
    return overReservation ? Time.NONE : shape.endsBy(pool.nowMs);
  }

  private boolean hasRoom(Node node, Shape shape, long endsByMs) {
    Room room = node.roomFor(endsByMs);
    boolean fits = room == node.free || room.fits(shape.request);
    sawRoom |= fits;
    return fits;
  }

  /** Whether one task of the shape could start somewhere, leaving kept room alone. */
  public boolean fitsSomewhere(Shape shape) {
    if (shape.fullAt == cluster.freeings) {
      return false;
    }
    long endsByMs = shape.endsBy(pool.nowMs);
    if (cluster.first(shape, shape.fullAt, node -> hasRoom(node, shape, endsByMs)) != null) {
      return true;
    }
    shape.fullAt = cluster.freeings;
    return false;
  }

  /** Whether it would start if no room were kept for anyone. */
  public boolean fitsButForKeptRoom(Variant variant) {
    if (variant.job.gang.gathering()) {
      return gangs.fits(variant.job, GangSearch.Kept.NONE);
    }
    return cluster.first(variant.shape(), -1, node -> variant.job.allows(variant, node)) != null;
  }
}
