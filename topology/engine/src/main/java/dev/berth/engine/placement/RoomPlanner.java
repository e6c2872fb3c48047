package dev.berth.engine.placement;

import dev.berth.avro.state.ReservationKind;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.search.GangFit;
import dev.berth.engine.state.Access;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Cluster;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.TrialSpread;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Want;
import dev.berth.engine.work.Bound;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans where waiting work can start soonest, by the time limits of what runs. */
final class RoomPlanner {
  /** How many ends of attempts one plan looks ahead. */
  static final int HORIZON = 20_000;

  /** Past this, a gang is tried each time that twice as many attempts have ended. */
  private static final int WORK_FOR_CLOSE_TRIES = 500_000;

  private final Pool pool;
  private final Cluster cluster;

  RoomPlanner(Pool pool) {
    this.pool = pool;
    this.cluster = pool.cluster;
  }

  /** False if no plan can succeed. */
  boolean possible() {
    return !pool.timers.ending().isEmpty()
        || (pool.backlog.anyHasWaitedReserveAfter() && pool.anyPassingAttempts());
  }

  /** A reservation for work that does not fit now, or null. */
  @Nullable Reservation plan(Want want, ReservationKind kind) {
    boolean hopeless =
        want.replaced() == null
            ? !possible() || cluster.crowdedOut(want.variant().shape())
            : !pool.anyPassingAttempts();
    return hopeless ? null : new Plan(want, kind).make();
  }

  /** One search, on the nodes that are open to such a reservation. */
  private final class Plan {
    private final Want want;
    private final Variant variant;
    private final Access access;
    private final TrialSpread spread;

    Plan(Want want, ReservationKind kind) {
      this.want = want;
      this.variant = want.variant();
      this.access = new Access(want, kind);
      this.spread = want.spread();
    }

    @Nullable Reservation make() {
      Gang gang = want.job().gatheringGang();
      Reservation known = gang != null ? gangByLimits(gang) : byLimits();
      if (known != null || !want.mayWaitForUnknown()) {
        return known;
      }
      Reservation present = pool.roomReservedFor(want);
      if (present != null && stillPossible(present.spots())) {
        return at(Time.NONE, present.spots());
      }
      return at(Time.NONE, gang != null ? gangSomeday(gang) : someday());
    }

    private @Nullable Reservation at(long startMs, @Nullable List<Spot> spots) {
      return spots == null ? null : Reservation.ofRoom(access.kind(), want, startMs, spots);
    }

    private @Nullable Reservation byLimits() {
      Map<Node, MutableRoom> future = new HashMap<>();
      int seen = 0;
      for (Attempt attempt : pool.timers.ending()) {
        Node node = attempt.node;
        if (++seen > HORIZON) {
          break;
        }
        pool.effort.spendOnLayout(1);
        if (access.mayReserve(node)
            && variant.shape().fitsEmpty(node)
            && spread.allows(variant, node)) {
          MutableRoom room = future.computeIfAbsent(node, n -> want.withOwn(n, n.freeLessClaims()));
          room.give(attempt.request(), attempt.devices);
          if (room.fits(variant.request())) {
            // The devices that come free last, so that the others can be used meanwhile.
            List<Integer> devices =
                room.pick(variant.request(), Comparator.comparingInt(node.free()::device));
            return at(attempt.endsByMs(), List.of(new Spot(variant, node, devices)));
          }
        }
      }
      return null;
    }

    private @Nullable Reservation gangByLimits(Gang gang) {
      long workBefore = pool.effort.onLayouts();
      GangForecast forecast = new GangForecast(gang, pool.effort);
      for (Variant role : gang.needs().keySet()) {
        cluster.first(
            role.shape(),
            -1,
            node -> {
              if (access.mayReserve(node)) {
                forecast.roomOf(node);
              }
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
            return at(endMs, spots);
          }
          boolean dear = pool.effort.onLayouts() - workBefore > WORK_FOR_CLOSE_TRIES;
          nextTry = seen + 1 + (dear ? seen : seen / 16);
        }
        if (access.mayReserve(attempt.node)) {
          forecast.end(attempt);
          endMs = attempt.endsByMs();
        }
      }
      return at(endMs, endMs != Time.NONE && forecast.mayFit() ? forecast.fit() : null);
    }

    /** A reservation at an unknown time stays where it is, or the room would never add up. */
    private boolean stillPossible(List<Spot> spots) {
      Map<Node, MutableRoom> rooms = new HashMap<>();
      for (Spot spot : spots) {
        Variant role = spot.variant();
        MutableRoom room = rooms.computeIfAbsent(spot.node(), this::lasting);
        if (!room.fitsOn(role.request(), spot.devices()) || !spread.allows(role, spot.node())) {
          return false;
        }
        room.take(role.request(), spot.devices());
      }
      return true;
    }

    private MutableRoom lasting(Node node) {
      return want.withOwn(node, node.lasting().copy());
    }

    /** The node that lacks least of the request, of the emptiest on which services leave enough. */
    private @Nullable List<Spot> someday() {
      Resources request = variant.request();
      List<Node> nodes = new ArrayList<>();
      cluster.fromEmptiest(
          node -> {
            if (access.kind() != ReservationKind.FIRST) {
              pool.effort.spendOnLayout(1);
            }
            return access.mayReserve(node)
                && want.couldUse(node)
                && spread.allows(variant, node)
                && nodes.add(node)
                && nodes.size() == pool.bounds.of(Bound.RESERVATION_NODES);
          });
      if (nodes.isEmpty()) {
        return null;
      }
      Node node =
          Collections.min(
              nodes,
              Comparator.comparingDouble(
                  n -> request.copy().add(n.free().amounts(), -1).dominantShare(request)));
      List<Integer> devices =
          lasting(node)
              .pick(request, Comparator.comparingInt(device -> -node.free().device(device)));
      return List.of(new Spot(variant, node, devices));
    }

    private @Nullable List<Spot> gangSomeday(Gang gang) {
      List<Node> nodes = new ArrayList<>();
      cluster.fromEmptiest(node -> access.mayReserve(node) && !nodes.add(node));
      return GangFit.inPass(gang, pool.effort).fit(nodes, Node::lasting, false);
    }
  }
}
