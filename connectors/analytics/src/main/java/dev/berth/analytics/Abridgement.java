package dev.berth.analytics;

import dev.berth.avro.Event;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;

/**
 * Takes out of an event what neither history nor a report shows. One job may have 256 KiB of
 * arguments, and many such would not fit in the memory that a gateway has for its copy.
 */
final class Abridgement {
  private static final int COMMAND_CHARS = 1_000;

  private Abridgement() {}

  static void abridge(Event event) {
    JobSubmitted submitted = event.getSubmitted();
    if (submitted != null) {
      submitted.setSpec(outline(submitted.getSpec()));
    }
    JobChanged changed = event.getChanged();
    if (changed != null && changed.getSpec() != null) {
      changed.setSpec(outline(changed.getSpec()));
    }
    // Only the numbers of these count, which show that there is no gap.
    event.setConfigured(null);
    event.setUpdate(null);
    event.setWaiting(null);
  }

  private static JobSpec outline(JobSpec spec) {
    TaskSpec task = spec.getRoles().isEmpty() ? spec.getTask() : spec.getRoles().get(0).getTask();
    String line = task == null ? "" : Specs.commandLine(task);
    String start =
        line.substring(
            0,
            line.offsetByCodePoints(
                0, Math.min(COMMAND_CHARS, line.codePointCount(0, line.length()))));
    return JobSpec.newBuilder()
        .setUser(spec.getUser())
        .setQueue(spec.getQueue())
        .setType(spec.getType())
        .setPriority(spec.getPriority())
        .setInstances(Specs.instances(spec))
        .setLabels(spec.getLabels())
        .setTask(TaskSpec.newBuilder().setCommand(start).build())
        .build();
  }
}
