package dev.berth.engine.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's spread as it would be with more or fewer instances on some nodes. The job is untouched.
 */
public final class TrialSpread {
  private final Job job;
  private final Map<Node, Integer> byNode = new HashMap<>();
  private final Map<String, Map<String, Integer>> byLabel = new HashMap<>();

  /** The only node that will do, if there is one. */
  @Nullable Node onlyOn;

  public TrialSpread(Job job) {
    this.job = job;
  }

  public void add(Node node, int count) {
    byNode.merge(node, count, Integer::sum);
    byLabel.forEach((label, byValue) -> byValue.merge(node.valueOf(label), count, Integer::sum));
  }

  /** As {@link Job#allows}. */
  public boolean allows(Variant variant, Node node) {
    for (Map.Entry<String, Integer> max : variant.maxPer().entrySet()) {
      String label = max.getKey();
      int extra = byLabel.computeIfAbsent(label, this::count).getOrDefault(node.valueOf(label), 0);
      if (job.spread.count(label, node) + extra >= max.getValue()) {
        return false;
      }
    }
    return (onlyOn == null || onlyOn == node) && (job.gang == null || job.gang.allows(node));
  }

  private Map<String, Integer> count(String label) {
    Map<String, Integer> byValue = new HashMap<>();
    byNode.forEach((node, count) -> byValue.merge(node.valueOf(label), count, Integer::sum));
    return byValue;
  }
}
