package dev.berth.engine.state;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts a job's attempts and claims by label value, for {@code maxPer}. A label is counted from
 * when it is first asked about.
 */
final class SpreadCounts {
  private final Job job;
  private Map<String, Map<String, Integer>> counts = Map.of();

  SpreadCounts(Job job) {
    this.job = job;
  }

  boolean allows(Variant variant, Node node) {
    Map<String, Integer> maxPer = variant.maxPer();
    return maxPer.isEmpty()
        || maxPer.entrySet().stream().allMatch(max -> count(max.getKey(), node) < max.getValue());
  }

  /** Whether others fill the cap where an instance has room of its own, as after a relabel. */
  boolean crowdOut(Instance instance, Variant variant, Node node) {
    for (Map.Entry<String, Integer> max : variant.maxPer().entrySet()) {
      String label = max.getKey();
      // The count is quick but too high, since it has claims and stopping attempts too.
      if (count(label, node) > max.getValue()
          && runningBeside(instance, label, node) >= max.getValue()) {
        return true;
      }
    }
    return false;
  }

  private long runningBeside(Instance instance, String label, Node node) {
    return job.instances.running.stream()
        .filter(id -> id != instance.id)
        .filter(id -> job.instances.attemptOf(id).node.valueOf(label).equals(node.valueOf(label)))
        .count();
  }

  /** How many the job has on nodes that share this node's value of the label. */
  int count(String label, Node node) {
    if (counts.isEmpty()) {
      counts = new HashMap<>();
    }
    return counts.computeIfAbsent(label, this::recount).getOrDefault(node.valueOf(label), 0);
  }

  private Map<String, Integer> recount(String label) {
    Map<String, Integer> byValue = new HashMap<>();
    job.instances.forEachObject(
        instance -> {
          instance.attempts().forEach(a -> byValue.merge(a.node.valueOf(label), 1, Integer::sum));
          if (instance.claim != null) {
            byValue.merge(instance.claim.node().valueOf(label), 1, Integer::sum);
          }
        });
    return byValue;
  }

  void add(Node node, int count) {
    if (!counts.isEmpty()) {
      counts.forEach((label, byValue) -> byValue.merge(node.valueOf(label), count, Integer::sum));
    }
  }

  /** Drops the counts, after a node's labels have changed. */
  void forget() {
    counts = Map.of();
  }
}
