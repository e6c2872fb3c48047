package dev.berth.simulator.random;

import java.util.ArrayList;
import java.util.List;

/**
 * Makes up a long stream of small tasks, and before it something wide that the stream would starve:
 * a job, or a service that is then updated or drained.
 */
final class Crowd {
  private Crowd() {}

  static List<String> steps(Dice dice, String queue, List<String> nodes) {
    String common = "user: ana, queue: " + queue + ", ";
    String where = dice.chance(50) ? "constraints: [node != n1], " : "";
    String small =
        "submit: {name: %s, "
            + common
            + where
            + "instances: %d, timeLimit: 20s, stopGrace: 1s, command: sleep %d}";
    String wide = common + where + "resources: {cpu: " + dice.between(2, 4) + "}, ";
    String service = "{name: wide, type: service, update: {watch: 5s}, ";
    List<String> steps = new ArrayList<>();
    if (dice.chance(60)) {
      steps.add(
          "submit: {name: long, "
              + common
              + "instances: 9, constraints: [node = n1], timeLimit: 1h, command: work}");
    }
    steps.add(small.formatted("early", dice.between(1, 6), 7));
    steps.add(small.formatted("later", dice.between(1, 9), 13));
    String stream = small.formatted("stream", 300, 19);
    switch (dice.word("job job update drain")) {
      case "job" -> {
        steps.add("submit: {name: wide, " + wide + "timeLimit: 20s, command: sleep 9}");
        steps.add(stream);
      }
      case "update" -> {
        steps.add(steps.size() - 2, "submit: " + service + common + where + "command: v1}");
        steps.addAll(List.of(stream, "wait: 30s", "update: " + service + wide + "command: v2}"));
      }
      default -> {
        steps.add(steps.size() - 2, "submit: " + service + wide + "command: v1}");
        steps.addAll(List.of(stream, "wait: 30s", "drain: " + dice.pick(nodes)));
      }
    }
    steps.add("wait: 3m");
    return steps;
  }
}
