package dev.berth.engine.reasons;

import dev.berth.avro.Explanation;
import dev.berth.avro.NodeCause;
import dev.berth.avro.NodeState;
import dev.berth.engine.events.Words;
import dev.berth.engine.search.NodeObstacle;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The part of {@code why} that says what is in the way on each node. */
final class NodeCauses {
  private static final int EXAMPLES = 3;

  /** An obstacle in words, to be said of one node and of several. */
  private record Phrase(String ofOne, String ofMany, int resource) {
    Phrase(String ofOne, String ofMany) {
      this(ofOne, ofMany, -1);
    }
  }

  private static final Phrase NONE =
      new Phrase("has room for one instance", "have room for one instance");

  private final Pool pool;

  NodeCauses(Pool pool) {
    this.pool = pool;
  }

  private List<Phrase> obstacles(Variant variant, Node node) {
    Reservation reservation = node.reservation();
    boolean holder = reservation != null && reservation.holder().job == variant.job;
    long endsByMs = holder ? Time.NONE : variant.shape().endsBy(pool.nowMs());
    List<Phrase> found = new ArrayList<>();
    for (NodeObstacle obstacle : NodeObstacle.values()) {
      // Kept room is worth naming only where nothing else is in the way.
      boolean relevant = obstacle != NodeObstacle.KEPT_ROOM || found.isEmpty();
      if (relevant && obstacle.bars(variant, node, endsByMs)) {
        phrases(obstacle, variant, node).forEach(found::add);
      }
    }
    return found.isEmpty() ? List.of(NONE) : found;
  }

  private Stream<Phrase> phrases(NodeObstacle obstacle, Variant variant, Node node) {
    return switch (obstacle) {
      case CLOSED -> Stream.of(closed(node));
      case DEDICATED ->
          Stream.of(phrase("is ", "are ", "dedicated to queue " + node.dedicatedTo().get(0)));
      case CONSTRAINTS ->
          Stream.concat(
              variant.shape().needs.abilities().stream()
                  .filter(ability -> !node.can(ability))
                  .map(ability -> phrase("", "", "cannot " + Abilities.describe(ability))),
              variant.shape().constraints.stream()
                  .filter(constraint -> !constraint.matches(node.labels()))
                  .map(
                      failed ->
                          phrase("fails ", "fail ", '"' + Text.clip(failed.text(), 200) + '"')));
      case NO_GANG_LABEL ->
          Stream.of(
              phrase("has ", "have ", "no label " + variant.job.spec().getGang().getWithin()));
      case RESOURCES ->
          Stream.concat(
              variant.shape().resources().keySet().stream()
                  .sorted()
                  .map(
                      name -> new Phrase("lacks " + name, "lack " + name, pool.names.indexOf(name)))
                  .filter(
                      lack -> variant.request().get(lack.resource()) > free(node, lack.resource())),
              node.free().takenPorts(variant.request()).stream()
                  .map(port -> phrase("has ", "have ", "port " + port + " taken")));
      case SPREAD ->
          Stream.of(
              variant.job.everyNode()
                  ? new Phrase("has its instance", "have their instance")
                  : phrase("", "", "would break maxPer or within"));
      case KEPT_ROOM ->
          Stream.of(
              new Phrase("keeps its room for another task", "keep their room for other tasks"));
    };
  }

  private static Phrase closed(Node node) {
    if (node.state() != NodeState.READY) {
      return phrase("is ", "are ", Codes.of(node.state()));
    }
    return node.deaf()
        ? new Phrase("does not read its placements", "do not read their placements")
        : phrase("", "", "cannot launch tasks");
  }

  private static Phrase phrase(String verbOfOne, String verbOfMany, String rest) {
    return new Phrase(verbOfOne + rest, verbOfMany + rest);
  }

  private static long free(Node node, int resource) {
    return Math.max(0, node.free().largest(resource));
  }

  private String amount(Node node, int resource) {
    return Quantities.brief(pool.names.nameOf(resource), free(node, resource));
  }

  void describeNode(Explanation answer, Variant variant, Node node) {
    for (Phrase obstacle : obstacles(variant, node)) {
      answer.getCauses().add(new NodeCause(obstacle.ofMany(), 1, List.of(node.name)));
      String figures =
          obstacle.resource() < 0 ? "" : " (free: " + amount(node, obstacle.resource()) + ")";
      answer.getDetails().add(node.name + " " + obstacle.ofOne() + figures);
    }
    if (!node.deaf() && node.trouble() != null) {
      answer.getDetails().add(node.trouble());
    }
  }

  /** What a node lacks is left out if the node is closed or excluded anyway. */
  void describeNodes(Explanation answer, Variant variant) {
    Map<Phrase, List<Node>> byObstacle = new LinkedHashMap<>();
    for (Node node : pool.cluster.nodes()) {
      boolean excluded = !node.open() || !variant.shape().matches(node);
      for (Phrase obstacle : obstacles(variant, node)) {
        if (!excluded || obstacle.resource() < 0) {
          byObstacle.computeIfAbsent(obstacle, o -> new ArrayList<>()).add(node);
        }
      }
    }
    StringJoiner line =
        new StringJoiner(", ", Words.count(pool.cluster.nodes().size(), "node") + ": ", "")
            .setEmptyValue(
                "the pool has no nodes; start "
                    + (variant.task().getHandler() == null
                        ? "one with `berth agent`"
                        : "a worker"));
    byObstacle.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> -entry.getValue().size()))
        .forEach(entry -> line.add(describeGroup(answer, entry.getKey(), entry.getValue())));
    answer.getDetails().add(line.toString());
  }

  private String describeGroup(Explanation answer, Phrase obstacle, List<Node> nodes) {
    int resource = obstacle.resource();
    if (resource >= 0) {
      nodes.sort(Comparator.comparingLong(node -> -node.free().largest(resource)));
    }
    List<String> examples = nodes.stream().limit(EXAMPLES).map(node -> node.name).toList();
    answer.getCauses().add(new NodeCause(obstacle.ofMany(), nodes.size(), examples));
    String note =
        resource >= 0
            ? "most free: " + amount(nodes.get(0), resource) + ", on " + examples.get(0)
            : String.join(", ", examples) + (nodes.size() > EXAMPLES ? ", ..." : "");
    return "%d %s (%s)"
        .formatted(nodes.size(), nodes.size() == 1 ? obstacle.ofOne() : obstacle.ofMany(), note);
  }
}
