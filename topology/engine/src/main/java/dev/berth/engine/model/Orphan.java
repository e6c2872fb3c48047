package dev.berth.engine.model;

import dev.berth.avro.Placement;
import dev.berth.engine.resources.Tally;
import java.util.List;

/**
 * An attempt given up with its node. It counts against the node alone, until it exits.
 *
 * @param order what tells its agent to stop it
 */
public record Orphan(Node node, Tally request, Placement order) {
  public long attemptId() {
    return order.getAttemptId();
  }

  public List<Integer> devices() {
    return order.getGpuDevices();
  }
}
