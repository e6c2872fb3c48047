package dev.berth.simulator.replay;

import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.ChangeNode;
import dev.berth.avro.Event;
import dev.berth.avro.NodeAction;
import dev.berth.avro.NodeChanged;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.schemas.spec.Abilities;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns the events about nodes into inputs, and makes up for those that the log lacks. */
final class NodeLog {
  private static final class LoggedNode {
    final String name;

    /** Where its descriptions are among the inputs, while they lack something. */
    final List<Integer> incomplete = new ArrayList<>();

    final Map<String, Long> used = new HashMap<>();
    final Map<String, Long> mostUsed = new HashMap<>();
    final Set<String> abilitiesUsed = new TreeSet<>(Abilities.OF_COMMANDS);
    @Nullable NodeChanged last;
    boolean up;
    boolean draining;
    boolean awaitsDeadline;
    long arrivedMs;
    long changedMs;

    LoggedNode(String name) {
      this.name = name;
    }
  }

  private final List<Input> inputs;
  private final Unknowns unknowns;
  private final Stretch stretch;
  private final Map<String, LoggedNode> nodes = new TreeMap<>();
  private boolean labelsKnown = true;

  NodeLog(List<Input> inputs, Unknowns unknowns, Stretch stretch) {
    this.inputs = inputs;
    this.unknowns = unknowns;
    this.stretch = stretch;
  }

  /**
   * @param wholeSinceMs since when the log has had no gap
   */
  void changed(Event event, long wholeSinceMs, long nodeTimeoutMs) {
    NodeChanged changed = event.getNodeChanged();
    String message = changed.getMessage();
    long timeMs = event.getTimeMs();
    NodeState state = changed.getState();
    boolean arrives =
        message.equals("joined") || message.equals("returned") || message.equals("undrained");
    LoggedNode node = nodes.get(event.getNode());
    if (node == null) {
      boolean wasUp =
          !arrives
              && !message.startsWith("forgotten")
              && (state != NodeState.LOST || message.startsWith("silent"));
      node =
          wasUp
              ? assume(event.getNode(), wholeSinceMs)
              : nodes.computeIfAbsent(event.getNode(), LoggedNode::new);
    }
    if (node.last == null || changed.getLabels() != null) {
      complete(node, changed.getCapacity(), changed.getLabels(), changed.getAbilities());
    }
    node.last = changed;
    node.changedMs = timeMs;
    if (state == null || message.endsWith("new incarnation")) {
      inputs.add(new Input.NodeGone(timeMs, node.name));
      node.up = false;
      node.draining = false;
    }
    if (state == NodeState.LOST && node.up) {
      inputs.add(new Input.NodeSilent(Math.max(node.arrivedMs, timeMs - nodeTimeoutMs), node.name));
      node.up = false;
    } else if (state != null && state != NodeState.LOST) {
      describe(node, timeMs, !Boolean.FALSE.equals(changed.getOpen()));
    }
    // The state of a lost node does not say whether it drains.
    boolean draining =
        state == NodeState.LOST
            ? message.equals("drain ordered") || (node.draining && !message.equals("undrained"))
            : state != null && state != NodeState.READY;
    if (draining != node.draining || message.equals("drain ordered")) {
      inputs.add(
          new Input.Drain(
              timeMs,
              new ChangeNode(node.name, draining ? NodeAction.DRAIN : NodeAction.UNDRAIN, null)));
      node.draining = draining;
    }
    if (message.equals("drain ordered")) {
      settleDrain(node);
      node.awaitsDeadline = stretch.contains(timeMs);
    }
  }

  private void describe(LoggedNode node, long timeMs, boolean fit) {
    NodeChanged last = node.last;
    if (last == null || last.getLabels() == null) {
      node.incomplete.add(inputs.size());
    }
    NodeSpec spec =
        last == null
            ? spec(node, Map.of(), null, null)
            : spec(node, last.getCapacity(), last.getLabels(), last.getAbilities());
    inputs.add(new Input.NodeUp(timeMs, spec, fit, !node.up));
    node.arrivedMs = node.up ? node.arrivedMs : timeMs;
    node.up = true;
  }

  private static NodeSpec spec(
      LoggedNode node,
      Map<String, Long> capacity,
      @Nullable Map<String, String> labels,
      @Nullable List<String> abilities) {
    return new NodeSpec(
        node.name,
        capacity,
        labels == null ? Map.of() : labels,
        0,
        abilities == null ? List.copyOf(node.abilitiesUsed) : abilities);
  }

  /** Fills earlier descriptions in from a later one. */
  private void complete(
      LoggedNode node,
      Map<String, Long> capacity,
      @Nullable Map<String, String> labels,
      @Nullable List<String> abilities) {
    for (int index : node.incomplete) {
      Input.NodeUp up = (Input.NodeUp) inputs.get(index);
      Map<String, Long> own = up.node().capacity();
      inputs.set(
          index,
          new Input.NodeUp(
              up.timeMs(),
              spec(node, own.isEmpty() ? capacity : own, labels, abilities),
              up.fit(),
              up.arrives()));
    }
    if (labels != null) {
      node.incomplete.clear();
    }
  }

  private LoggedNode assume(String name, long sinceMs) {
    LoggedNode node = nodes.computeIfAbsent(name, LoggedNode::new);
    describe(node, sinceMs, true);
    if (sinceMs < stretch.untilMs()) {
      unknowns.add(Unknowns.Kind.NODES, name);
    }
    return node;
  }

  void placed(String name, AttemptPlaced placed, @Nullable String handler, long wholeSinceMs) {
    LoggedNode known = nodes.get(name);
    LoggedNode node =
        known != null && known.up
            ? known
            : assume(name, Math.max(wholeSinceMs, known == null ? 0 : known.changedMs));
    if (handler != null) {
      node.abilitiesUsed.add(Abilities.handler(handler));
    }
    if (node.last == null) {
      placed
          .getResources()
          .forEach(
              (resource, amount) ->
                  node.mostUsed.merge(
                      resource, node.used.merge(resource, amount, Long::sum), Math::max));
    }
  }

  void freed(String name, Map<String, Long> resources) {
    LoggedNode node = nodes.get(name);
    if (node != null && node.last == null) {
      resources.forEach((resource, amount) -> node.used.merge(resource, -amount, Long::sum));
    }
  }

  /** No event has a drain's deadline, but the stops that it causes say when it was. */
  void deadlinePassed(String name, long timeMs) {
    inputs.add(new Input.Drain(timeMs, new ChangeNode(name, NodeAction.DRAIN, 0L)));
    LoggedNode node = nodes.get(name);
    if (node != null) {
      node.awaitsDeadline = false;
    }
  }

  private void settleDrain(LoggedNode node) {
    if (node.awaitsDeadline) {
      unknowns.add(Unknowns.Kind.DRAINS, node.name);
    }
  }

  /** Whether the log has left out something that the pool's present nodes may tell. */
  boolean lacksDescriptions() {
    return nodes.values().stream().anyMatch(node -> !node.incomplete.isEmpty());
  }

  /**
   * @param startMs where the log begins, if it has lost its start
   */
  void finish(List<NodeStatus> present, @Nullable Long startMs) {
    for (NodeStatus status : present) {
      LoggedNode node = nodes.get(status.getName());
      if (node == null && startMs != null && status.getState() == NodeState.READY) {
        node = assume(status.getName(), startMs);
      }
      if (node != null) {
        complete(node, status.getCapacity(), status.getLabels(), status.getAbilities());
      }
    }
    for (LoggedNode node : nodes.values()) {
      settleDrain(node);
      if (!node.incomplete.isEmpty()) {
        // A node has whole devices.
        node.mostUsed.computeIfPresent("gpu", (gpu, amount) -> (amount + 999) / 1000 * 1000);
        complete(node, node.mostUsed, null, null);
        labelsKnown = false;
        unknowns.add(Unknowns.Kind.LABELS, node.name);
        if (node.last == null) {
          unknowns.add(Unknowns.Kind.NODE_SIZES, node.name);
        }
      }
    }
  }

  boolean labelsKnown() {
    return labelsKnown;
  }
}
