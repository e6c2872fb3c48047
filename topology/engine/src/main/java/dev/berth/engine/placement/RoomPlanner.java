package dev.berth.engine.placement;

import dev.berth.avro.state.ReservationKind;
import dev.berth.engine.queues.ShortOrder;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.search.GangFit;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Cluster;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.ReservationAccess;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.TrialSpread;
import dev.berth.engine.state.Variant;
import dev.berth.engine.work.Bound;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans where waiting work can start soonest, by the time limits of what runs. */
final class RoomPlanner {
  /** How many ends of attempts one plan looks ahead. */
  static final int HORIZON = 20_000;

  /** Past this, a gang is tried each time that twice as many attempts have ended. */
  private static final int WORK_FOR_CLOSE_TRIES = 500_000;

  private static final int MOST_NODES = 4;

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
  @Nullable Reservation plan(NextStart want, ReservationKind kind) {
    boolean hopeless =
        want.replaced() == null
            ? !possible() || cluster.crowdedOut(want.variant().shape())
            : !pool.anyPassingAttempts();
    Reservation planned = hopeless ? null : new Plan(want, kind).make();
    return planned == null
            || want.replaced() != null
            || ShortOrder.mayReserve(pool, want.job(), planned.startMs())
        ? planned
        : null;
  }

  /**
   * A task with no limit may never end. So one instance that has long waited for such tasks also
   * reserves a node where it is being overtaken, if those there are far younger. Null if it does
   * not.
   */
  @Nullable Reservation widen(Reservation own, Node node) {
    NextStart want = own.want();
    if (want.job().gathering() || node.reservation() != null || own.spots().size() == MOST_NODES) {
      return null;
    }
    long ageMs = own.spots().stream().mapToLong(spot -> oldestMs(spot.node())).min().orElseThrow();
    Plan plan = new Plan(want, own.kind());
    if (ageMs <= Math.max(pool.spec().getReserveAfterMs(), 2 * oldestMs(node))
        || !plan.suits(node)) {
      return null;
    }
    return plan.at(
        Time.NONE, Stream.concat(own.spots().stream(), Stream.of(plan.spotOn(node))).toList());
  }

  /** The age of the node's oldest batch task that has no time limit. */
  private long oldestMs(Node node) {
    return node.attempts().stream()
        .filter(attempt -> !attempt.job().service() && attempt.endsByMs() == Time.NEVER)
        .findFirst()
        .map(attempt -> pool.nowMs() - attempt.placedMs)
        .orElse(0L);
  }

  /** One search, on the nodes that are open to such a reservation. */
  private final class Plan {
    private final NextStart want;
    private final Variant variant;
    private final ReservationAccess access;
    private final TrialSpread spread;

    Plan(NextStart want, ReservationKind kind) {
      this.want = want;
      this.variant = want.variant();
      this.access = new ReservationAccess(want, kind);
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
            return suits(node)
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
      return List.of(spotOn(node));
    }

    private boolean suits(Node node) {
      return access.mayReserve(node) && want.couldUse(node) && spread.allows(variant, node);
    }

    private Spot spotOn(Node node) {
      Comparator<Integer> emptiestFirst =
          Comparator.comparingInt(device -> -node.free().device(device));
      return new Spot(variant, node, lasting(node).pick(variant.request(), emptiestFirst));
    }

    private @Nullable List<Spot> gangSomeday(Gang gang) {
      List<Node> nodes = new ArrayList<>();
      cluster.fromEmptiest(node -> access.mayReserve(node) && !nodes.add(node));
      return GangFit.inPass(gang, pool.effort).fit(nodes, Node::lasting, false);
    }
  }
}
