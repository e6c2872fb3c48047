package dev.berth.simulator.random;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes up the pool keys for past use, groups, routes, dedicated nodes and time limits. */
final class RandomShares {
  private final Dice dice;
  private final boolean used;
  private final String halfLife;

  RandomShares(Dice dice, Profile profile) {
    this.dice = dice;
    this.used = profile == Profile.SHARES || (profile == Profile.MIXED && dice.chance(40));
    this.halfLife = used ? dice.word("5s 1m 1h") : "";
  }

  boolean leavesItToRoutes() {
    return chance(30);
  }

  void addToPool(Map<String, Object> pool, Supplier<String> leaf) {
    if (!used) {
      return;
    }
    if (dice.chance(70)) {
      pool.put("halfLife", dice.chance(95) ? halfLife : "20s");
    }
    pool.put(
        "groups",
        "{red: %s, blue: %s}".formatted(dice.word("[ana] [ana,bo]"), dice.word("[] [bo,cy] [cy]")));
    pool.put(
        "routes",
        Stream.of("label: {team: a}, ", "user: cy, ", "group: red, ", "group: blue, ")
            .filter(match -> dice.chance(75))
            .map(match -> "{%squeue: %s}".formatted(match, leaf.get()))
            .toList());
  }

  void addToQueue(Map<String, Object> queue, Supplier<Object> quota) {
    if (chance(30)) {
      queue.put("groupMax", Map.of(dice.word("red blue"), quota.get()));
    }
    if (chance(20)) {
      queue.put("constraints", List.of("rack = " + dice.word("r0 r1")));
      queue.put("dedicated", dice.chance(50));
    }
    if (chance(20)) {
      queue.put("defaultTimeLimit", dice.word("20s 1m"));
    }
    if (chance(12)) {
      queue.put("maxTimeLimit", dice.word("1m 5m"));
    }
    if (!queue.containsKey("queues") && !queue.containsKey("order") && chance(60)) {
      queue.put("preemptForUsers", true);
    }
    if (chance(5)) {
      queue.put("users", "['@red', cy]");
    }
  }

  private boolean chance(int percent) {
    return used && dice.chance(percent);
  }
}
