package dev.berth.simulator.replay;

import dev.berth.avro.GangSpec;
import dev.berth.avro.JobSpec;
import dev.berth.avro.TaskFile;
import dev.berth.avro.TaskSpec;
import dev.berth.engine.state.JobSpecs;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Makes specs that the engine accepts out of those in events, whose secrets are blanked. */
final class LoggedSpecs {
  private static final Pattern ABOUT_THE_NAME = Pattern.compile("\\s*!?node(?![\\w./-]).*");

  // A log may hold millions of jobs, so they share what they can.
  private final Map<TaskSpec, TaskSpec> tasks = new HashMap<>();
  private final Map<String, String> names = new HashMap<>();

  JobSpec usable(JobSpec shown) {
    JobSpec spec = withTasks(shown, task -> tasks.computeIfAbsent(usable(task), first -> first));
    spec.setUser(names.computeIfAbsent(spec.getUser(), first -> first));
    spec.setQueue(names.computeIfAbsent(spec.getQueue(), first -> first));
    spec.setRoles(List.copyOf(spec.getRoles()));
    spec.setNoRetryOn(List.copyOf(spec.getNoRetryOn()));
    spec.setAfter(spec.getAfter().isEmpty() ? Map.of() : spec.getAfter());
    spec.setLabels(Map.copyOf(spec.getLabels()));
    return spec;
  }

  /** Keeps of the input and the files what decides which nodes can run the task. */
  private static TaskSpec usable(TaskSpec shown) {
    if (shown.getEnv().isEmpty() && shown.getInput() == null && shown.getFiles().isEmpty()) {
      return shown;
    }
    TaskSpec task = Specs.copyFields(shown, new TaskSpec());
    task.setEnv(Map.of());
    task.setInput(shown.getInput() == null ? null : ByteBuffer.allocate(1));
    if (!shown.getFiles().isEmpty()) {
      TaskFile file = new TaskFile();
      if (Abilities.neededBy(shown).contains(Abilities.FETCH)) {
        file.setUrl("file:///unknown");
        file.setSha256("0".repeat(64));
      } else {
        file.setContent(ByteBuffer.allocate(1));
      }
      task.setFiles(Map.of("unknown", file));
    }
    return task;
  }

  /** Without the limits that are still those which the job's queue gave it. */
  static JobSpec withoutQueueLimit(JobSpec spec, JobSpec submitted) {
    List<TaskSpec> first = Specs.tasks(submitted);
    return withTasks(
        spec,
        task -> {
          TaskSpec copy = Specs.copyFields(task, new TaskSpec());
          if (first.stream()
              .anyMatch(other -> Objects.equals(other.getTimeLimitMs(), task.getTimeLimitMs()))) {
            copy.setTimeLimitMs(null);
          }
          return copy;
        });
  }

  /** Without what asks for any label but the node's name. */
  static JobSpec withoutLabels(JobSpec spec) {
    JobSpec free =
        withTasks(
            spec,
            task -> {
              TaskSpec copy = Specs.copyFields(task, new TaskSpec());
              copy.setConstraints(
                  task.getConstraints().stream()
                      .filter(ABOUT_THE_NAME.asMatchPredicate())
                      .toList());
              Integer most = task.getMaxPer().get("node");
              copy.setMaxPer(most == null ? Map.of() : Map.of("node", most));
              return copy;
            });
    if (spec.getGang() != null && !"node".equals(spec.getGang().getWithin())) {
      free.setGang(GangSpec.newBuilder(spec.getGang()).setWithin(null).build());
    }
    return free;
  }

  private static JobSpec withTasks(JobSpec spec, UnaryOperator<TaskSpec> change) {
    List<TaskSpec> before = Specs.tasks(spec);
    return JobSpecs.withTasks(spec, role -> change.apply(before.get(role)));
  }
}
