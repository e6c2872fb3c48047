package dev.berth.engine.placement;

import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.search.GangFit;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Cluster;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.work.Bound;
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
    return !pool.timers.ending().isEmpty()
        || (pool.backlog.anyHasWaitedReserveAfter() && pool.anyPassingAttempts());
  }

  /** A reservation for work that does not fit now, or null. */
  @Nullable Reservation plan(Variant variant) {
    Job job = variant.job;
    if (!possible() || cluster.crowdedOut(variant.shape())) {
      return null;
    }
    Gang gang = job.gatheringGang();
    Reservation known = gang != null ? gangByLimits(gang, variant) : byLimits(variant);
    if (known != null || !job.hasWaitedReserveAfter()) {
      return known;
    }
    Reservation present = pool.reservation();
    if (present != null && present.holder() == variant && stillPossible(present.spots())) {
      return new Reservation(variant, Time.NONE, present.spots());
    }
    List<Spot> spots = gang != null ? gangSomeday(gang) : someday(variant);
    return spots == null ? null : new Reservation(variant, Time.NONE, spots);
  }

  private @Nullable Reservation byLimits(Variant variant) {
    Map<Node, MutableRoom> future = new HashMap<>();
    int seen = 0;
    for (Attempt attempt : pool.timers.ending()) {
      Node node = attempt.node;
      if (++seen > HORIZON) {
        break;
      }
      pool.effort.spendOnLayout(1);
      if (node.open() && variant.shape().fitsEmpty(node) && variant.job.allows(variant, node)) {
        MutableRoom room = future.computeIfAbsent(node, Node::freeLessClaims);
        room.give(attempt.request(), attempt.devices);
        if (room.fits(variant.request())) {
          // The devices that come free last, so that the others can be used meanwhile.
          List<Integer> devices =
              room.pick(variant.request(), Comparator.comparingInt(node.free()::device));
          return new Reservation(
              variant, attempt.endsByMs(), List.of(new Spot(variant, node, devices)));
        }
      }
    }
    return null;
  }

  private @Nullable Reservation gangByLimits(Gang gang, Variant lead) {
    long workBefore = pool.effort.onLayouts();
    GangForecast forecast = new GangForecast(gang, pool.effort);
    for (Variant variant : gang.needs().keySet()) {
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
    for (Attempt attempt : pool.timers.ending()) {
      if (++seen > HORIZON) {
        break;
      }
      // All that end at one instant count together, or room that is not needed would be held.
      if (attempt.endsByMs() != endMs
          && endMs != Time.NONE
          && seen >= nextTry
          && forecast.mayFit()) {
        List<Spot> spots = forecast.fit();
        if (spots != null) {
          return new Reservation(lead, endMs, spots);
        }
        boolean dear = pool.effort.onLayouts() - workBefore > WORK_FOR_CLOSE_TRIES;
        nextTry = seen + 1 + (dear ? seen : seen / 16);
      }
      if (attempt.node.open()) {
        forecast.end(attempt);
        endMs = attempt.endsByMs();
      }
    }
    List<Spot> spots = endMs != Time.NONE && forecast.mayFit() ? forecast.fit() : null;
    return spots == null ? null : new Reservation(lead, endMs, spots);
  }

  /** A reservation at an unknown time stays where it is, or the room would never add up. */
  private static boolean stillPossible(List<Spot> spots) {
    Map<Node, MutableRoom> rooms = new HashMap<>();
    for (Spot spot : spots) {
      Variant variant = spot.variant();
      MutableRoom room = rooms.computeIfAbsent(spot.node(), node -> node.lasting().copy());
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
    Resources request = variant.request();
    List<Node> nodes = new ArrayList<>();
    cluster.fromEmptiest(
        node ->
            node.lasting().fits(request)
                && variant.shape().matches(node)
                && variant.job.allows(variant, node)
                && nodes.add(node)
                && nodes.size() == pool.bounds.of(Bound.RESERVATION_NODES));
    if (nodes.isEmpty()) {
      return null;
    }
    Node node =
        Collections.min(
            nodes,
            Comparator.comparingDouble(
                n -> request.copy().add(n.free().amounts(), -1).dominantShare(request)));
    List<Integer> devices =
        node.lasting()
            .pick(request, Comparator.comparingInt(device -> -node.free().device(device)));
    return List.of(new Spot(variant, node, devices));
  }

  private @Nullable List<Spot> gangSomeday(Gang gang) {
    List<Node> nodes = new ArrayList<>();
    cluster.fromEmptiest(node -> !nodes.add(node));
    return GangFit.inPass(gang, pool.effort).fit(nodes, node -> node.lasting(), false);
  }
}
