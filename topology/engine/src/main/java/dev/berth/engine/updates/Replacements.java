package dev.berth.engine.updates;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.StopCause;
import dev.berth.avro.state.ReservationKind;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.search.NodeSearch;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Claim;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.ReservationAccess;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.TrialSpread;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Secures room for an instance's next attempt before its present one is stopped. */
public final class Replacements {
  private final Writers write;
  private final Pool pool;
  private final NodeSearch search;
  private final Attempts attempts;

  public Replacements(Writers write, NodeSearch search, Attempts attempts) {
    this.write = write;
    this.pool = write.state();
    this.search = search;
    this.attempts = attempts;
  }

  /** Replaces an instance with what its update wants of it. */
  boolean replaceByTarget(Instance instance) {
    Variant target = instance.target();
    return replace(instance, target, StopCause.UPDATED, "replaced by version " + target.version);
  }

  /**
   * Gives an instance a new spec, keeps room for that, and stops its attempt if it has one, or with
   * a surge sets that aside. Returns false, having changed nothing, if there is no room.
   */
  boolean replace(Instance instance, Variant next, StopCause cause, String message) {
    NextStart want = new NextStart(next, instance);
    Spot spot =
        QueueLimits.block(pool, want) == null
            ? find(want, new ReservationAccess(want, ReservationKind.MOVE))
            : null;
    if (spot == null) {
      return false;
    }
    Attempt attempt = instance.attempt();
    if (attempt != null && want.surges()) {
      write.attempts.setAside(attempt);
    } else if (attempt != null && !attempt.stopping()) {
      attempts.stop(attempt, cause, message);
    }
    attempts.claim(instance, spot, attempt == null ? List.of() : List.of(attempt));
    write.instances.setVariant(instance, next);
    return true;
  }

  /** Ends the reservations for a replacement that has been made, or that is no longer wanted. */
  public void releaseStale(Job job) {
    if (job.service()) {
      write.reservations.releaseIf(
          kept ->
              kept.job() == job
                  && kept.want().replaced() != null
                  && !job.wantedReplacements().contains(kept.want()));
    }
  }

  /** A place for a replacement, where its instance is if that will do, or null. */
  public @Nullable Spot find(NextStart want, ReservationAccess access) {
    Instance instance = requireNonNull(want.replaced());

    TrialSpread spread = want.spread();
    for (Spot own : want.surges() ? List.<Spot>of() : instance.spots()) {
      Spot found = inPlace(instance, own, want.variant(), spread, access);
      if (found != null) {
        return found;
      }
    }
    return search.findReplacement(want.variant(), spread, access);
  }

  /** A spot on a node where the instance has room of its own. */
  private @Nullable Spot inPlace(
      Instance instance, Spot own, Variant next, TrialSpread spread, ReservationAccess access) {
    Node node = own.node();
    Variant present = own.variant();
    boolean sameSpread = present.maxPer().equals(next.maxPer());
    if (!node.open()
        || !next.shape().fitsEmpty(node)
        || (sameSpread ? instance.crowdedOut(next, node) : !spread.allows(next, node))) {
      return null;
    }
    // What needs no more than it has takes nothing from a reservation.
    boolean noMore =
        present.request().covers(next.request())
            && present.request().ports().containsAll(next.request().ports());
    long endsByMs = noMore ? Time.NONE : next.shape().endsBy(pool.nowMs());
    Attempt attempt = instance.attempt();
    MutableRoom room = node.free().copy();
    MutableRoom spare = node.spare(access.endsBy(node, endsByMs));
    if (attempt != null && attempt.node == node) {
      room.give(attempt.request(), attempt.devices);
      if (!attempt.leaving()) {
        spare.give(attempt.request(), attempt.devices);
      }
    }
    Claim claim = instance.claim();
    if (claim != null && claim.node() == node) {
      spare.give(claim.variant().request(), claim.devices());
    }
    room.lowerTo(spare);
    if (!room.fits(next.request())) {
      return null;
    }
    Comparator<Integer> ownFirst = Comparator.comparing(device -> !own.devices().contains(device));
    return new Spot(next, node, room.pick(next.request(), ownFirst.thenComparingInt(room::device)));
  }
}
