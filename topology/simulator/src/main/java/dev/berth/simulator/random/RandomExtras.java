package dev.berth.simulator.random;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes up the keys and commands by which services are found and pipelines are built and mended.
 */
final class RandomExtras {
  private RandomExtras() {}

  static void service(Dice dice, Map<String, Object> keys) {
    if (dice.chance(75)) {
      keys.put("ports", ports(dice));
      if (dice.chance(40)) {
        keys.put("expose", dice.word("a.test b.test"));
      }
    }
    if (dice.chance(50)) {
      keys.put("shutdownDelay", dice.word("1s 5s 25s"));
    }
    if (dice.chance(25)) {
      keys.put("everyNode", true);
      keys.keySet().removeAll(List.of("instances", "maxPer"));
    } else if (dice.chance(20)) {
      keys.put("maxUnavailable", 0);
    }
  }

  static Object ports(Dice dice) {
    return dice.chance(35)
        ? "{http: %s, admin: any}".formatted(dice.word("8080 8080 8081"))
        : List.of("http");
  }

  /** Makes a batch job a cron job, or has it wait for one or two earlier jobs. */
  static void pipeline(Dice dice, Map<String, Object> keys, List<RandomJob> earlier) {
    keys.keySet().removeAll(List.of("after", "cron"));
    if (dice.chance(10)) {
      keys.put("ports", ports(dice));
      keys.remove("handler");
      keys.putIfAbsent("command", "sleep 4");
    }
    keys.put("labels", Map.of("team", dice.word("a a b")));
    keys.put("user", dice.word("ana ana ana bo"));
    if (dice.chance(earlier.isEmpty() ? 60 : 10)) {
      keys.put(
          "cron",
          "{schedule: '%s * * * *', overlap: %s}"
              .formatted(dice.word("*/2 */3 */3 1-59/2"), dice.word("skip replace allow")));
      keys.remove("delay");
    } else if (!earlier.isEmpty()) {
      Map<String, Object> after = new TreeMap<>();
      for (int count = dice.chance(30) ? 2 : 1; count > 0; count--) {
        RandomJob parent = dice.pick(earlier);
        String condition = dice.word("success success each each failure end");
        after.put(parent.name, condition);
        if (condition.equals("each") && dice.chance(90)) {
          keys.keySet().removeAll(List.of("gang", "roles"));
          keys.put("instances", parent.file().getOrDefault("instances", 1));
        }
      }
      keys.put("after", after);
    }
  }

  static String command(Dice dice, RandomJob job, String queue) {
    if (job.file().containsKey("update") && dice.chance(30)) {
      return "set: {job: %s, maxRunning: %s}".formatted(job.name, dice.word("1 1 2 all"));
    }
    return switch (dice.word("set set retry retry many")) {
      case "set" ->
          "set: {job: %s, %s}"
              .formatted(
                  job.name,
                  dice.pick(
                      List.of(
                          "timeLimit: " + dice.word("3s 20s 5m none"),
                          "timeLimit: " + dice.word("12s 1m"),
                          "maxRunning: " + dice.word("1 2 all"),
                          "priority: " + dice.word("0 3 9"),
                          "retries: " + dice.word("0 3"),
                          "labels: {team: %s}".formatted(dice.word("a b ''")),
                          "queue: " + queue)));
      case "retry" ->
          "retry: {job: %s, downstream: %s%s}"
              .formatted(
                  job.name,
                  dice.chance(70),
                  dice.chance(60)
                      ? ", file: {command: sleep 3, resources: {cpu: %s}}"
                          .formatted(dice.word("500m 2"))
                      : "");
      default ->
          "{%s: {%s}, as: %s, force: %s}"
              .formatted(
                  dice.word("cancel hold release release retry retry"),
                  dice.pick(
                      List.of(
                          "label: team=a",
                          "label: team",
                          "user: ana",
                          "queue: " + queue,
                          "state: [waiting, failed]",
                          "state: running, user: bo")),
                  dice.word("ana ana bo"),
                  dice.chance(30));
    };
  }
}
