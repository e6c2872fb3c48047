package dev.berth.engine.model;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts a job's attempts and claims by label value, for {@code maxPer}. A label is counted from
 * when it is first asked about. Nodes without the label count as one value.
 */
public final class Spread {
  private final Job job;
  private Map<String, Map<String, Integer>> counts = Map.of();

  Spread(Job job) {
    this.job = job;
  }

  public static String valueOf(Node node, String label) {
    return node.labels.getOrDefault(label, "");
  }

  public boolean allows(Variant variant, Node node) {
    Map<String, Integer> maxPer = variant.task().getMaxPer();
    return maxPer.isEmpty()
        || maxPer.entrySet().stream().allMatch(max -> count(max.getKey(), node) < max.getValue());
  }

  /** How many the job has on nodes that share this node's value of the label. */
  private int count(String label, Node node) {
    track(label);
    return requireNonNull(counts.get(label)).getOrDefault(valueOf(node, label), 0);
  }

  /** Starts counting a label. Call it before an {@link #add} that no instance shows. */
  public void track(String label) {
    if (!counts.containsKey(label)) {
      counts = new HashMap<>(counts);
      counts.put(label, recount(label));
    }
  }

  private Map<String, Integer> recount(String label) {
    Map<String, Integer> byValue = new HashMap<>();
    for (int id = 0; id < job.instances.extent(); id++) {
      Instance instance = job.instances.find(id);
      if (instance != null && instance.attempt != null) {
        byValue.merge(valueOf(instance.attempt.node, label), 1, Integer::sum);
      }
      if (instance != null && instance.claim != null) {
        byValue.merge(valueOf(instance.claim.node(), label), 1, Integer::sum);
      }
    }
    return byValue;
  }

  public void add(Node node, int count) {
    if (!counts.isEmpty()) {
      counts.forEach((label, byValue) -> byValue.merge(valueOf(node, label), count, Integer::sum));
    }
  }

  /** Drops the counts, after a node's labels have changed. */
  public void forget() {
    counts = Map.of();
  }
}
