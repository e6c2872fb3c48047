package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.search.NodeSearch;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.TrialSpread;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import java.util.ArrayList;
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

  /** The maximum that the new spec would pass once the instance's present share is given back. */
  public static QueueLimits.@Nullable Block block(Instance instance, Variant next) {
    MutableResources own = new MutableResources();
    if (instance.attempt() != null) {
      own.raiseTo(instance.attempt().request());
    }
    if (instance.claim() != null) {
      own.raiseTo(instance.claim().variant().request());
    }
    return QueueLimits.block(
        instance.job, next.request(), account -> account.committed().copy().add(own, -1));
  }

  /** Replaces an instance with what its update wants of it. */
  boolean replaceByTarget(Instance instance) {
    Variant target = instance.target();
    return replace(instance, target, StopCause.UPDATED, "replaced by version " + target.version);
  }

  /**
   * Gives an instance that has an attempt or a claim a new spec, keeps room for that, and stops its
   * attempt. Returns false, having changed nothing, if there is no room.
   */
  boolean replace(Instance instance, Variant next, StopCause cause, String message) {
    Spot spot = block(instance, next) == null ? find(instance, next) : null;
    if (spot == null) {
      return false;
    }
    Attempt attempt = instance.attempt();
    if (attempt != null && !attempt.stopping()) {
      attempts.stop(attempt, cause, message);
    }
    attempts.claim(instance, spot, attempt == null ? List.of() : List.of(attempt));
    write.instances.setVariant(instance, next);
    return true;
  }

  private @Nullable Spot find(Instance instance, Variant next) {
    List<Spot> own = new ArrayList<>();
    if (instance.claim() != null) {
      own.add(instance.claim().spot());
    }
    Attempt attempt = instance.attempt();
    if (attempt != null) {
      own.add(attempt.spot());
    }
    TrialSpread spread = new TrialSpread(instance.job);
    own.forEach(spot -> spread.add(spot.node(), -1));
    for (Spot spot : own) {
      Spot found = inPlace(instance, spot, next, spread);
      if (found != null) {
        return found;
      }
    }
    return search.find(next, spread);
  }

  /** A spot on a node where the instance has room of its own. */
  private @Nullable Spot inPlace(Instance instance, Spot own, Variant next, TrialSpread spread) {
    Node node = own.node();
    Variant present = own.variant();
    boolean sameSpread = present.task().getMaxPer().equals(next.task().getMaxPer());
    if (!node.open()
        || !next.shape().fitsEmpty(node)
        || !(sameSpread || spread.allows(next, node))) {
      return null;
    }
    // What needs no more than it has takes nothing from the reservation.
    long endsByMs =
        present.request().covers(next.request()) ? Time.NONE : next.shape().endsBy(pool.nowMs());
    Attempt attempt = instance.attempt();
    MutableRoom room = node.free().copy();
    MutableRoom spare = node.spare(endsByMs);
    if (attempt != null && attempt.node == node) {
      room.give(attempt.request(), attempt.devices);
      if (!attempt.leaving()) {
        spare.give(attempt.request(), attempt.devices);
      }
    }
    if (instance.claim() != null && instance.claim().node() == node) {
      spare.give(instance.claim().variant().request(), instance.claim().devices());
    }
    room.lowerTo(spare);
    if (!room.fits(next.request())) {
      return null;
    }
    Comparator<Integer> ownFirst = Comparator.comparing(device -> !own.devices().contains(device));
    return new Spot(next, node, room.pick(next.request(), ownFirst.thenComparingInt(room::device)));
  }
}
