package dev.berth.engine.state;

import dev.berth.avro.Placement;
import dev.berth.engine.resources.Resources;
import java.util.List;

/**
 * An attempt given up with its node. It counts against the node alone, until it exits.
 *
 * @param order what tells its agent to stop it
 */
public record Orphan(Node node, Resources request, Placement order) {
  public long attemptId() {
    return order.getAttemptId();
  }

  public List<Integer> devices() {
    return order.getGpuDevices();
  }
}
