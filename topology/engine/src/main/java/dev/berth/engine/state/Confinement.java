package dev.berth.engine.state;

import dev.berth.avro.QueueSpec;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the jobs of a queue may run.
 *
 * @param constraints its own and those of the queues above it
 * @param dedicated those of these queues whose nodes are theirs alone
 */
public record Confinement(List<String> constraints, List<String> dedicated) {
  public static final Confinement NONE = new Confinement(List.of(), List.of());

  Confinement narrowedBy(Queue queue) {
    QueueSpec spec = queue.spec();
    if (spec.getConstraints().isEmpty()) {
      return this;
    }
    return new Confinement(
        Stream.concat(constraints.stream(), spec.getConstraints().stream()).toList(),
        spec.getDedicated()
            ? Stream.concat(dedicated.stream(), Stream.of(queue.path)).toList()
            : dedicated);
  }
}
