package dev.berth.engine.jobs;

import dev.berth.avro.JobSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Map;

/** Status and events show a job with its values blanked, and that is not the job to apply. */
public final class BlankedValues {
  private BlankedValues() {}

  /** Refuses new tasks for a job that look like its own as status shows them. */
  public static void check(Pool pool, Job job, JobSpec wanted) {
    checkInput(pool, job, wanted);
    Specs.tasks(wanted).forEach(task -> checkEnv(job, task.getEnv()));
  }

  private static void checkInput(Pool pool, Job job, JobSpec wanted) {
    if (Specs.tasks(wanted).stream().anyMatch(BlankedValues::hasEmptyInput)
        && job.base().stream().anyMatch(variant -> variant.task().getInput() != null)
        && job.base().stream().map(pool::wholeTask).noneMatch(BlankedValues::hasEmptyInput)) {
      throw Refusal.invalid(
          "input: it is empty, as status shows it; apply the job with its real input, or with none");
    }
  }

  private static boolean hasEmptyInput(TaskSpec task) {
    return task.getInput() != null && !task.getInput().hasRemaining();
  }

  private static void checkEnv(Job job, Map<String, String> env) {
    List<Map<String, String>> alike =
        job.base().stream()
            .map(v -> v.task().getEnv())
            .filter(e -> e.keySet().equals(env.keySet()))
            .toList();
    if (env.values().stream().allMatch(String::isEmpty)
        && !alike.isEmpty()
        && !alike.contains(env)) {
      throw Refusal.invalid(
          "env: every value is empty, as status shows them; apply the file with the real values, or leave the variables out");
    }
  }
}
