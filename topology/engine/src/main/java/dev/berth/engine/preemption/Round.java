package dev.berth.engine.preemption;

import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One round of preemption: what there is to be had, and what looking for it has cost. */
final class Round {
  long work;

  /** When the first attempt that was spared for its youth reaches its {@code minRunTime}. */
  long nextOfAgeMs = Time.NEVER;

  private final Pool pool;
  private final boolean anyBorrower;

  /** The reserved nodes on which something that waits would fit but for the reservation. */
  private List<Node> reserved = List.of();

  private boolean holderBorrows;
  private @Nullable List<Node> all;

  Round(Pool pool) {
    this.pool = pool;
    this.anyBorrower = pool.queues.values().stream().anyMatch(Round::borrows);
    lookAtReservation();
  }

  private static boolean borrows(Queue queue) {
    // A removed queue may hold jobs of its own and removed children.
    return (queue.leaf || queue.removed)
        && queue.runningJobs > 0
        && queue.guarantee.ratio(queue.used) > 1;
  }

  /** Call again after each plan that is carried out. */
  void lookAtReservation() {
    Reservation reservation = pool.reservation;
    reserved = List.of();
    if (reservation != null) {
      Variant holder = reservation.holder();
      holderBorrows = Rights.entitled(holder.job, Caps.nextRequest(holder)) == null;
      reserved =
          reservation.spots().stream()
              .map(Spot::node)
              .distinct()
              .filter(node -> holdsAnyWaiting(node.roomFor(Time.NONE)))
              .toList();
    }
  }

  /** Whether the reserved room is more than a guarantee gives its holder. */
  boolean holderBorrows() {
    return holderBorrows;
  }

  private boolean holdsAnyWaiting(Room room) {
    for (Shape shape : pool.waitingShapes) {
      if (shape.request.get(Tally.CPU) > Math.max(0, room.amounts().get(Tally.CPU))) {
        break;
      }
      if (room.fits(shape.request)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a queue is above its guarantee, or room is about to be free. */
  boolean anyLooseRoom() {
    return anyBorrower || pool.root.leaving.dominantShare(pool.root.used) > 0;
  }

  /** Whether something that waits would fit in room that is reserved for a borrower. */
  boolean anyReservedToReclaim() {
    return holderBorrows && !reserved.isEmpty();
  }

  /** The nodes worth a look. With nobody to evict, those are only where reserved room is free. */
  List<Node> nodesFor(Variant variant) {
    if (anyLooseRoom()
        || variant.job.queue().preemptiblePriorities.lowerKey(variant.priority) != null) {
      if (all == null) {
        all = List.copyOf(pool.cluster.nodes.values());
      }
      return all;
    }
    work += reserved.size();
    return reserved.stream().filter(node -> node.free.fits(variant.request())).toList();
  }
}
