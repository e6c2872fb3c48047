package dev.berth.engine.placement;

import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Cluster;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.GangFit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans where waiting work can start soonest, by the time limits of what runs. */
final class Reservations {
  /** How many ends of attempts one plan looks ahead. */
  private static final int HORIZON = 20_000;

  /** How many nodes are compared for a reservation at an unknown time. */
  private static final int COMPARED_NODES = 32;

  /** Past this, a gang is tried each time that twice as many attempts have ended. */
  private static final int WORK_FOR_CLOSE_TRIES = 500_000;

  private final Pool pool;
  private final Cluster cluster;

  Reservations(Pool pool) {
    this.pool = pool;
    this.cluster = pool.cluster;
  }

  /** False if no plan can succeed. */
  boolean possible() {
    return !pool.ending.isEmpty() || (pool.patientJobs > 0 && pool.passingAttempts > 0);
  }

  /** A reservation for work that does not fit now, or null. */
  @Nullable Reservation plan(Variant variant) {
    Job job = variant.job;
    if (!possible() || crowdedOut(variant.shape())) {
      return null;
    }
    Reservation known = job.gang.gathering() ? gangByLimits(variant) : byLimits(variant);
    if (known != null || !job.patient) {
      return known;
    }
    Reservation present = pool.reservation;
    if (present != null && present.holder() == variant && stillPossible(present.spots())) {
      return new Reservation(variant, Time.NONE, present.spots());
    }
    List<Spot> spots = job.gang.gathering() ? gangSomeday(job) : someday(variant);
    return spots == null ? null : new Reservation(variant, Time.NONE, spots);
  }

  /** Whether services leave the shape no room on any node. */
  private boolean crowdedOut(Shape shape) {
    if (shape.crowdedOutAt != cluster.lastingVersion
        && cluster.fromEmptiest(node -> node.lasting.fits(shape.request) && shape.matches(node))
            == null) {
      shape.crowdedOutAt = cluster.lastingVersion;
    }
    return shape.crowdedOutAt == cluster.lastingVersion;
  }

  static Room unclaimed(Node node) {
    Room room = node.free.copy();
    node.claims.forEach(claim -> room.take(claim.variant().request(), claim.devices()));
    return room;
  }

  private @Nullable Reservation byLimits(Variant variant) {
    Map<Node, Room> future = new HashMap<>();
    int seen = 0;
    for (Attempt attempt : pool.ending) {
      Node node = attempt.node;
      if (++seen > HORIZON) {
        break;
      }
      pool.effort.spendOnLayout(1);
      if (node.open() && variant.shape().fitsEmpty(node) && variant.job.allows(variant, node)) {
        Room room = future.computeIfAbsent(node, Reservations::unclaimed);
        room.give(attempt.request(), attempt.devices);
        if (room.fits(variant.request())) {
          // The devices that come free last, so that the others can be used meanwhile.
          List<Integer> devices =
              room.pick(variant.request(), Comparator.comparingInt(node.free::device));
          return new Reservation(
              variant, attempt.endsByMs, List.of(new Spot(variant, node, devices)));
        }
      }
    }
    return null;
  }

  private @Nullable Reservation gangByLimits(Variant lead) {
    long workBefore = pool.effort.onLayouts();
    Forecast forecast = new Forecast(lead.job, pool.effort);
    for (Variant variant : lead.job.gang.needs().keySet()) {
      cluster.first(
          variant.shape(),
          -1,
          node -> {
            forecast.roomOf(node);
            return false;
          });
    }
    int seen = 0;
    int nextTry = 0;
    long endMs = Time.NONE;
    for (Attempt attempt : pool.ending) {
      if (++seen > HORIZON) {
        break;
      }
      // All that end at one instant count together, or room that is not needed would be held.
      if (attempt.endsByMs != endMs && endMs != Time.NONE && seen >= nextTry && forecast.mayFit()) {
        List<Spot> spots = forecast.fit();
        if (spots != null) {
          return new Reservation(lead, endMs, spots);
        }
        boolean dear = pool.effort.onLayouts() - workBefore > WORK_FOR_CLOSE_TRIES;
        nextTry = seen + 1 + (dear ? seen : seen / 16);
      }
      if (attempt.node.open()) {
        forecast.end(attempt);
        endMs = attempt.endsByMs;
      }
    }
    List<Spot> spots = endMs != Time.NONE && forecast.mayFit() ? forecast.fit() : null;
    return spots == null ? null : new Reservation(lead, endMs, spots);
  }

  /** A reservation at an unknown time stays where it is, or the room would never add up. */
  private static boolean stillPossible(List<Spot> spots) {
    Map<Node, Room> rooms = new HashMap<>();
    for (Spot spot : spots) {
      Variant variant = spot.variant();
      Room room = rooms.computeIfAbsent(spot.node(), node -> node.lasting.copy());
      if (!room.fitsOn(variant.request(), spot.devices())
          || !variant.job.allows(variant, spot.node())) {
        return false;
      }
      room.take(variant.request(), spot.devices());
    }
    return true;
  }

  /** The node that lacks least of the request, of the emptiest on which services leave enough. */
  private @Nullable List<Spot> someday(Variant variant) {
    Tally request = variant.request();
    List<Node> nodes = new ArrayList<>();
    cluster.fromEmptiest(
        node ->
            node.lasting.fits(request)
                && variant.shape().matches(node)
                && variant.job.allows(variant, node)
                && nodes.add(node)
                && nodes.size() == COMPARED_NODES);
    if (nodes.isEmpty()) {
      return null;
    }
    Node node =
        Collections.min(
            nodes,
            Comparator.comparingDouble(
                n -> request.copy().add(n.free.amounts(), -1).dominantShare(request)));
    List<Integer> devices =
        node.lasting.pick(request, Comparator.comparingInt(device -> -node.free.device(device)));
    return List.of(new Spot(variant, node, devices));
  }

  private @Nullable List<Spot> gangSomeday(Job job) {
    List<Node> nodes = new ArrayList<>();
    cluster.fromEmptiest(node -> !nodes.add(node));
    return GangFit.inPass(job, pool.effort).fit(nodes, node -> node.lasting, false);
  }
}
