package dev.berth.engine.events;

import dev.berth.avro.Plan;
import dev.berth.engine.state.Job;
import dev.berth.schemas.spec.Ids;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A handler's answer to a command that it has carried out.
 *
 * @param work the instances that the command adds, removes or changes
 */
public record Accepted(String message, @Nullable Job job, @Nullable Plan work) {
  public Accepted(String message, @Nullable Job job) {
    this(message, job, null);
  }

  /** A plan that holds only a work list so far. */
  public static Plan workList(Ids add, Ids remove, Ids change) {
    return new Plan(
        add.format(Words.MAX_RANGES),
        remove.format(Words.MAX_RANGES),
        change.format(Words.MAX_RANGES),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        0,
        0,
        0,
        null);
  }
}
