package dev.berth.simulator.scenario;

import dev.berth.schemas.files.Amounts;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads the nodes under {@code nodes} or {@code join}. */
final class NodeReader {
  private static final List<String> KEYS =
      List.of(
          "name",
          "count",
          "cpu",
          "memory",
          "gpu",
          "resources",
          "labels",
          "stopDelay",
          "handlers",
          "abilities");
  private static final int MAX_NODES = 100_000;

  private NodeReader() {}

  static List<NodeSpec> read(Value list) {
    List<NodeSpec> nodes = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Value keys : list.items()) {
      NodeSpec model = node(keys.allowOnly(KEYS));
      for (String name : names(keys, MAX_NODES - nodes.size())) {
        if (!names.add(name)) {
          throw keys.refusal("two nodes are named " + name);
        }
        nodes.add(
            new NodeSpec(
                name, model.capacity(), model.labels(), model.stopDelayMs(), model.abilities()));
      }
    }
    return nodes;
  }

  private static List<String> names(Value keys, int most) {
    String name = keys.require("name").text();
    Value count = keys.get("count");
    if (count == null) {
      return List.of(name);
    }
    int last = count.integer();
    if (last < 1 || last > most) {
      throw count.refusal("expected 1 to " + MAX_NODES + " nodes in all, found " + last);
    }
    List<String> names = new ArrayList<>();
    for (int number = 1; number <= last; number++) {
      names.add(name + number);
    }
    return names;
  }

  private static List<String> abilities(Value keys) {
    Value handlers = keys.get("handlers");
    Value abilities = keys.get("abilities");
    if (handlers != null && !handlers.texts().isEmpty()) {
      return handlers.texts().stream().map(Abilities::handler).toList();
    }
    return abilities == null ? Abilities.OF_COMMANDS : abilities.texts();
  }

  private static NodeSpec node(Value keys) {
    Map<String, Long> capacity = new LinkedHashMap<>(Map.of("cpu", 1000L));
    keys.ifPresent("resources", amounts -> capacity.putAll(Amounts.from(amounts)));
    for (String resource : List.of("cpu", "memory", "gpu")) {
      keys.ifPresent(
          resource,
          amount -> capacity.put(resource, amount.parse(text -> Quantities.parse(resource, text))));
    }
    Map<String, String> labels = new LinkedHashMap<>();
    keys.ifPresent(
        "labels", all -> all.members().forEach((label, value) -> labels.put(label, value.text())));
    Value stopDelay = keys.get("stopDelay");
    long stopDelayMs =
        stopDelay == null
            ? 0
            : Objects.requireNonNullElse(stopDelay.durationOrNeverMs(), NodeSpec.NEVER);

    NodeSpec node =
        new NodeSpec(keys.require("name").text(), capacity, labels, stopDelayMs, abilities(keys));
    try {
      NodeCheck.check(Messages.heartbeat("", node, "new", 1, List.of(), true).getHeartbeat());
    } catch (Refusal refusal) {
      throw keys.locate(refusal);
    }
    return node;
  }
}
