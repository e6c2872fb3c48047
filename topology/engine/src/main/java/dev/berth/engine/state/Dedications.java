package dev.berth.engine.state;

import dev.berth.schemas.spec.Constraint;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which nodes belong to which dedicated queues. */
final class Dedications {
  static final Dedications NONE = new Dedications(List.of());

  private final Map<Queue, List<Constraint>> selectors = new LinkedHashMap<>();

  Dedications(Collection<Queue> queues) {
    for (Queue queue : queues) {
      if (queue.spec().getDedicated() && !queue.removed()) {
        selectors.put(
            queue, queue.confinement.constraints().stream().map(Constraint::parse).toList());
      }
    }
  }

  /**
   * The queues that have a node with these labels. A queue's nodes are not those of the queues
   * above it.
   */
  List<String> of(Map<String, String> labels) {
    List<Queue> matching =
        selectors.entrySet().stream()
            .filter(
                queue -> queue.getValue().stream().allMatch(selector -> selector.matches(labels)))
            .map(Map.Entry::getKey)
            .toList();
    return matching.stream()
        .filter(
            queue -> matching.stream().noneMatch(other -> other != queue && queue.contains(other)))
        .map(queue -> queue.path)
        .toList();
  }
}
