package dev.berth.schemas.files;

import dev.berth.avro.CronSpec;
import dev.berth.avro.GangSpec;
import dev.berth.avro.HealthCheck;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.schemas.spec.Codes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A job under the keys of a job file, as maps, lists, strings, numbers and booleans. */
public final class JobNotation {
  // The schemas own the defaults.
  private static final JobSpec JOB = JobSpec.newBuilder().build();
  private static final TaskSpec TASK = TaskSpec.newBuilder().build();
  private static final HealthCheck HEALTH = HealthCheck.newBuilder().build();
  private static final CronSpec CRON = CronSpec.newBuilder().setSchedule("").build();
  private static final UpdatePolicy UPDATE = UpdatePolicy.newBuilder().build();

  private JobNotation() {}

  /** With defaults left out. */
  public static Map<String, Object> of(JobSpec job) {
    return job(new Keys(false), job);
  }

  static Map<String, Object> full(JobSpec job) {
    return job(new Keys(true), job);
  }

  static Map<String, Object> full(RoleSpec role) {
    return role(new Keys(true), role);
  }

  private static Map<String, Object> job(Keys keys, JobSpec job) {
    boolean service = job.getType() == JobType.SERVICE;
    keys.put("name", job.getName(), "")
        .put("queue", job.getQueue(), JOB.getQueue())
        .put("user", job.getUser(), "")
        .put("type", job.getType(), JOB.getType())
        .put("priority", job.getPriority(), JOB.getPriority());
    if (job.getRoles().isEmpty()) {
      keys.put("instances", job.getInstances(), JOB.getInstances());
      task(keys, job.getTask() == null ? TASK : job.getTask());
    }
    Map<String, String> after = new TreeMap<>();
    job.getAfter().forEach((name, condition) -> after.put(name, Codes.of(condition)));
    keys.put("roles", job.getRoles().stream().map(role -> role(keys.nested(), role)).toList())
        .put("maxRunning", job.getMaxRunning())
        .put("retries", job.getRetries(), JOB.getRetries())
        .put("preemptible", job.getPreemptible(), !service)
        .put(
            "onUnsatisfiable",
            job.getOnUnsatisfiable(),
            service ? OnUnsatisfiable.WAIT : OnUnsatisfiable.REJECT)
        .put("after", after);
    if (job.getCron() != null) {
      keys.put("cron", cron(keys.nested(), job.getCron()));
    }
    if (job.getGang() != null) {
      Map<String, Object> gang = gang(keys.nested(), job.getGang());
      keys.put("gang", gang.isEmpty() ? true : gang);
    }
    return keys.put("maxUnavailable", job.getMaxUnavailable(), JOB.getMaxUnavailable())
        .put("update", update(keys.nested(), job.getUpdate() == null ? UPDATE : job.getUpdate()))
        .map();
  }

  private static Map<String, Object> role(Keys keys, RoleSpec role) {
    keys.put("name", role.getName()).put("instances", role.getInstances(), 1);
    task(keys, role.getTask());
    return keys.map();
  }

  private static void task(Keys keys, TaskSpec task) {
    keys.put("command", task.getCommand() != null ? task.getCommand() : List.copyOf(task.getArgv()))
        .put("workdir", task.getWorkdir())
        .put("env", new TreeMap<>(task.getEnv()))
        .put("resources", keys.nested().amounts(task.getResources(), Map.of("cpu", 1000L)).map())
        .put("constraints", List.copyOf(task.getConstraints()))
        .put("maxPer", new TreeMap<>(task.getMaxPer()))
        .duration("timeLimit", task.getTimeLimitMs())
        .duration("stopGrace", task.getStopGraceMs(), TASK.getStopGraceMs())
        .put("onDisconnect", task.getOnDisconnect(), TASK.getOnDisconnect())
        .put("ports", List.copyOf(task.getPorts()));
    if (task.getHealth() != null) {
      keys.put("health", health(keys.nested(), task.getHealth()));
    }
  }

  private static Map<String, Object> health(Keys keys, HealthCheck health) {
    return keys.put("http", health.getHttp())
        .put("port", health.getPort())
        .put("command", health.getCommand())
        .duration("every", health.getEveryMs(), HEALTH.getEveryMs())
        .duration("grace", health.getGraceMs(), HEALTH.getGraceMs())
        .map();
  }

  private static Map<String, Object> cron(Keys keys, CronSpec cron) {
    return keys.put("schedule", cron.getSchedule())
        .put("zone", cron.getZone(), CRON.getZone())
        .put("overlap", cron.getOverlap(), CRON.getOverlap())
        .map();
  }

  private static Map<String, Object> gang(Keys keys, GangSpec gang) {
    return keys.put("min", gang.getMin())
        .duration("timeout", gang.getTimeoutMs())
        .put("style", gang.getStyle())
        .put("within", gang.getWithin())
        .map();
  }

  private static Map<String, Object> update(Keys keys, UpdatePolicy update) {
    return keys.put("batch", batch(update), batch(UPDATE))
        .duration("watch", update.getWatchMs(), UPDATE.getWatchMs())
        .put("maxFailures", update.getMaxFailures(), UPDATE.getMaxFailures())
        .put("rollback", update.getRollback(), UPDATE.getRollback())
        .put("pauseAfterBatch", update.getPauseAfterBatch(), UPDATE.getPauseAfterBatch())
        .duration("deadline", update.getDeadlineMs())
        .map();
  }

  private static Object batch(UpdatePolicy update) {
    List<Integer> sizes = update.getBatch();
    return sizes.size() == 1 ? sizes.get(0) : List.copyOf(sizes);
  }
}
