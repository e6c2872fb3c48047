package dev.berth.engine.search;

import dev.berth.engine.resources.Room;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import java.util.Arrays;
import java.util.List;

/**
 * Every reason why a node will not do for an instance, in the order in which {@code why} names
 * them. The search for a place tests the same list.
 */
public enum NodeObstacle {
  CLOSED(Scope.INDEXED),
  DEDICATED(Scope.INDEXED),
  CONSTRAINTS(Scope.INDEXED),
  NO_GANG_LABEL(Scope.JOB),
  RESOURCES(Scope.INDEXED),
  SPREAD(Scope.JOB),
  KEPT_ROOM(Scope.SHAPE);

  /** What the answer depends on, beside the node. */
  enum Scope {
    /** The shape alone, and the cluster's index offers no node that has it. */
    INDEXED,
    /** The shape alone, so what is found holds for every job with that shape. */
    SHAPE,
    JOB
  }

  private final Scope scope;

  NodeObstacle(Scope scope) {
    this.scope = scope;
  }

  static List<NodeObstacle> of(Scope scope) {
    return Arrays.stream(values()).filter(obstacle -> obstacle.scope == scope).toList();
  }

  /**
   * Whether this keeps an instance of the variant off the node.
   *
   * @param endsByMs when the instance would have ended, or {@link Time#NONE} to disregard the
   *     reservation
   */
  public boolean bars(Variant variant, Node node, long endsByMs) {
    return switch (this) {
      case CLOSED -> !node.open();
      case DEDICATED -> !variant.shape().mayUse(node);
      case CONSTRAINTS -> !variant.shape().meets(node);
      case NO_GANG_LABEL -> {
        Gang gang = variant.job.gatheringGang();
        yield gang != null && gang.within() != null && !node.labels().containsKey(gang.within());
      }
      case RESOURCES -> !node.free().fits(variant.request());
      case SPREAD -> !variant.job.allows(variant, node);
      case KEPT_ROOM -> {
        Room room = node.roomFor(endsByMs);
        yield room != node.free() && !room.fits(variant.request());
      }
    };
  }
}
