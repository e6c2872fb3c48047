package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Table;
import dev.berth.cli.terminal.Times;
import dev.berth.schemas.spec.Abilities;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "nodes",
    description = "List nodes, with their use, capacity, labels and versions.",
    footer = {"", "Example:", "  berth nodes --search zone=a --state ready"})
public final class NodesCommand implements Runnable {
  private static final Set<String> OWN_COLUMN = Set.of("cpu", "memory", "gpu");

  @Option(
      names = "--state",
      paramLabel = "STATES",
      description = "Some of ready, draining, drained and lost.")
  @Nullable String state;

  @Option(names = "--search", paramLabel = "TEXT", description = "Part of a name or label=value.")
  @Nullable String search;

  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    Request request = client.request("nodes").with("state", state).with("search", search);
    List<JsonNode> nodes = client.connect().list(request, "nodes", Integer.MAX_VALUE).entries();
    if (client.json()) {
      Json.print(nodes);
    } else if (nodes.isEmpty()) {
      Say.result(
          state == null && search == null
              ? "No nodes in pool " + client.pool() + ". Add one with `berth agent`."
              : "No nodes match.");
    } else {
      table(nodes).print();
    }
  }

  private static Table table(List<JsonNode> nodes) {
    Table table =
        new Table(
            "NAME",
            "STATE",
            "TASKS",
            "CPU",
            "MEMORY",
            "GPU",
            "ISOLATION",
            "VERSION",
            "LABELS",
            "NOTE");
    for (JsonNode node : nodes) {
      table.row(
          node.path("name").asText(),
          node.path("state").asText(),
          node.path("tasks").asInt(),
          ResourceCells.use(node, "cpu"),
          ResourceCells.use(node, "memory"),
          ResourceCells.use(node, "gpu"),
          isolation(Json.strings(node.path("abilities"))),
          node.path("version").asText(),
          node.path("labels")
              .propertyStream()
              .filter(label -> !label.getKey().equals("node"))
              .map(label -> label.getKey() + "=" + label.getValue().asText())
              .sorted()
              .collect(Collectors.joining(",")),
          note(node));
    }
    return table;
  }

  /** Empty for a worker, whose tasks are threads. */
  private static String isolation(List<String> abilities) {
    if (!abilities.contains(Abilities.COMMAND)) {
      return "";
    }
    String groups =
        abilities.contains(Abilities.CGROUP_V2)
            ? Abilities.CGROUP_V2
            : abilities.contains(Abilities.CGROUP_V1) ? Abilities.CGROUP_V1 : "none";
    return Stream.concat(
            Stream.of(groups),
            Stream.of(Abilities.CPU_LIMIT, Abilities.ACCOUNTS, Abilities.VERIFIED_ONLY)
                .filter(abilities::contains))
        .collect(Collectors.joining(","));
  }

  private static String note(JsonNode node) {
    List<String> parts = new ArrayList<>();
    Json.amounts(node.path("capacity")).keySet().stream()
        .filter(resource -> !OWN_COLUMN.contains(resource))
        .forEach(resource -> parts.add(ResourceCells.use(node, resource) + " " + resource));
    List<String> handlers = Abilities.handlersAmong(Json.strings(node.path("abilities")));
    if (!handlers.isEmpty()) {
      parts.add("handles " + String.join(", ", handlers));
    }
    if (Json.strings(node.path("abilities")).contains(Abilities.IMAGE)) {
      parts.add("runs images");
    }
    if (node.has("drainDeadlineMs") && node.path("state").asText().equals("draining")) {
      parts.add("deadline " + Times.upcoming(node.path("drainDeadlineMs").asLong()));
    }
    parts.addAll(Json.strings(node.path("blockedBy")));
    if (!node.path("reservedFor").isEmpty()) {
      parts.add("room kept for " + String.join(", ", Json.strings(node.path("reservedFor"))));
    }
    return String.join("; ", parts);
  }
}
