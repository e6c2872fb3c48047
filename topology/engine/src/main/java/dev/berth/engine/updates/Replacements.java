package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Spread;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.Search;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Secures room for an instance's next attempt before its present one is stopped. */
public final class Replacements {
  private final Pool pool;
  private final Search search;
  private final Tasks tasks;

  public Replacements(Pool pool, Search search, Tasks tasks) {
    this.pool = pool;
    this.search = search;
    this.tasks = tasks;
  }

  /** The maximum that the new spec would pass once the instance's present share is given back. */
  public static Caps.@Nullable Block block(Instance instance, Variant next) {
    Tally own = new Tally();
    if (instance.attempt != null) {
      own.raiseTo(instance.attempt.request());
    }
    if (instance.claim != null) {
      own.raiseTo(instance.claim.variant().request());
    }
    return Caps.block(
        instance.job, next.request(), account -> account.committed().copy().add(own, -1));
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
    Attempt attempt = instance.attempt;
    if (attempt != null && !attempt.stopping()) {
      tasks.stop(attempt, cause, message);
    }
    tasks.claim(instance, spot, attempt == null ? List.of() : List.of(attempt));
    pool.change(instance, () -> instance.variant = next);
    return true;
  }

  private @Nullable Spot find(Instance instance, Variant next) {
    List<Spot> own = new ArrayList<>();
    if (instance.claim != null) {
      own.add(instance.claim.spot());
    }
    Attempt attempt = instance.attempt;
    if (attempt != null) {
      own.add(new Spot(attempt.variant, attempt.node, attempt.devices));
    }
    Spread spread = instance.job.spread;
    next.task().getMaxPer().keySet().forEach(spread::track);
    own.forEach(spot -> spread.add(spot.node(), -1));
    Spot found = null;
    for (int i = 0; i < own.size() && found == null; i++) {
      found = inPlace(instance, own.get(i), next);
    }
    found = found != null ? found : search.find(next, false);
    own.forEach(spot -> spread.add(spot.node(), 1));
    return found;
  }

  /** A spot on a node where the instance has room of its own. */
  private @Nullable Spot inPlace(Instance instance, Spot own, Variant next) {
    Node node = own.node();
    Variant present = own.variant();
    boolean sameSpread = present.task().getMaxPer().equals(next.task().getMaxPer());
    if (!node.open()
        || !next.shape().fitsEmpty(node)
        || !(sameSpread || instance.job.allows(next, node))) {
      return null;
    }
    // What needs no more than it has takes nothing from the reservation.
    long endsByMs =
        present.request().covers(next.request()) ? Time.NONE : next.shape().endsBy(pool.nowMs);
    Attempt attempt = instance.attempt;
    Room room = node.free.copy();
    Room spare = node.spare(endsByMs);
    if (attempt != null && attempt.node == node) {
      room.give(attempt.request(), attempt.devices);
      if (!attempt.leaving()) {
        spare.give(attempt.request(), attempt.devices);
      }
    }
    if (instance.claim != null && instance.claim.node() == node) {
      spare.give(instance.claim.variant().request(), instance.claim.devices());
    }
    room.lowerTo(spare);
    if (!room.fits(next.request())) {
      return null;
    }
    Comparator<Integer> ownFirst = Comparator.comparing(device -> !own.devices().contains(device));
    return new Spot(next, node, room.pick(next.request(), ownFirst.thenComparingInt(room::device)));
  }
}
