package dev.berth.engine.state;

import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Abilities;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that decides where and whether a task fits. Whatever else a spec says that affects its fit
 * must be lowered to these here, since what is known about fit is kept by this key.
 *
 * @param dedicated the dedicated queues whose nodes it may use
 */
public record Needs(
    Map<String, Long> resources,
    List<String> constraints,
    List<String> abilities,
    List<String> dedicated,
    List<Integer> ports,
    @Nullable Long durationMs) {
  static Needs of(TaskSpec task, boolean verified, Confinement queue) {
    List<String> abilities = Abilities.neededBy(task);
    return new Needs(
        JobSpecs.normalise(task).getResources(),
        queue.constraints().isEmpty()
            ? task.getConstraints()
            : Stream.concat(task.getConstraints().stream(), queue.constraints().stream()).toList(),
        verified
            ? abilities
            : Stream.concat(abilities.stream(), Stream.of(Abilities.UNVERIFIED)).toList(),
        queue.dedicated(),
        task.getFixedPorts().values().stream().sorted().toList(),
        task.getTimeLimitMs());
  }
}
