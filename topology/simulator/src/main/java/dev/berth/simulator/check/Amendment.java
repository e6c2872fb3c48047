package dev.berth.simulator.check;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.JobSettings;
import dev.berth.avro.JobSpec;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code set} or a retry with a file does to a job's specs, past ones too. */
record Amendment(Consumer<JobSpec> ofJob, BiFunction<Integer, TaskSpec, TaskSpec> ofTask) {
  static Amendment of(JobSettings settings) {
    return new Amendment(
        spec -> set(spec, settings), (id, task) -> withLimit(task, settings.getTimeLimitMs()));
  }

  static Amendment ofDefault(@Nullable Long limitMs) {
    return new Amendment(
        spec -> {}, (id, task) -> task.getTimeLimitMs() == null ? withLimit(task, limitMs) : task);
  }

  /** Roles are matched by their place. */
  static Amendment ofRetry(KnownJob job, JobSpec file) {
    return new Amendment(
        spec -> {},
        (id, task) ->
            file.getRoles().isEmpty()
                ? file.getTask()
                : file.getRoles().get(Specs.roleOf(job.spec, id)).getTask());
  }

  private static void set(JobSpec spec, JobSettings settings) {
    spec.setPriority(requireNonNullElse(settings.getPriority(), spec.getPriority()));
    spec.setRetries(requireNonNullElse(settings.getRetries(), spec.getRetries()));
    spec.setQueue(requireNonNullElse(settings.getQueue(), spec.getQueue()));
    if (settings.getMaxRunning() != null) {
      spec.setMaxRunning(settings.getMaxRunning() == 0 ? null : settings.getMaxRunning());
    }
    spec.getLabels().putAll(settings.getLabels());
    settings.getLabels().keySet().forEach(key -> spec.getLabels().remove(key, ""));
  }

  private static TaskSpec withLimit(TaskSpec task, @Nullable Long limitMs) {
    return limitMs == null
        ? task
        : TaskSpec.newBuilder(task).setTimeLimitMs(limitMs == 0 ? null : limitMs).build();
  }

  JobSpec apply(JobSpec before) {
    JobSpec spec = JobSpec.newBuilder(before).build();
    ofJob.accept(spec);
    if (spec.getRoles().isEmpty()) {
      spec.setTask(ofTask.apply(0, spec.getTask()));
    }
    int first = 0;
    for (RoleSpec role : spec.getRoles()) {
      role.setTask(ofTask.apply(first, role.getTask()));
      first += role.getInstances();
    }
    return spec;
  }

  KnownInstance.Possible apply(int id, KnownInstance.Possible possible) {
    return possible.map(task -> ofTask.apply(id, task));
  }
}
