package dev.berth.simulator.check;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.NodeState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node as its heartbeats and the events describe it. */
final class KnownNode {
  final String name;
  NodeState state = NodeState.READY;
  Map<String, Long> capacity = Map.of();
  Map<String, String> labels = Map.of();
  List<String> abilities = List.of();
  String incarnation = "";
  long sequence = -1;
  long heardMs;

  /** It has left an order unanswered, and has answered none since. */
  boolean deaf;

  /**
   * What its latest heartbeat said of being able to launch, and whether any has said that it
   * cannot.
   */
  boolean unfit;

  boolean everUnfit;
  int faultedLaunches;
  boolean drained;
  boolean drainHasDeadline;

  KnownNode(String name) {
    this.name = name;
  }

  /** A repeat or a straggler says nothing new, and need not renew the lease. */
  void hear(Heartbeat heartbeat, long timeMs) {
    everUnfit |= heartbeat.getUnfit() != null;
    if (heartbeat.getIncarnation().equals(incarnation) && heartbeat.getSequence() > sequence) {
      sequence = heartbeat.getSequence();
      heardMs = timeMs;
      unfit = heartbeat.getUnfit() != null;
      capacity = heartbeat.getCapacity();
      abilities = heartbeat.getAbilities();
      if (!labels.entrySet().containsAll(heartbeat.getLabels().entrySet())
          || labels.size() != heartbeat.getLabels().size() + 1) {
        labels = new HashMap<>(heartbeat.getLabels());
        labels.put("node", name);
      }
    }
  }

  void passTo(String holder) {
    if (!holder.equals(incarnation)) {
      incarnation = holder;
      sequence = -1;
      deaf = false;
    }
  }

  /** Work that fits only a drained node waits for it, also while it is switched off. */
  boolean isExpected() {
    return isLive() || drained;
  }

  boolean isLive() {
    return state != NodeState.LOST;
  }

  @Override
  public String toString() {
    return name;
  }
}
