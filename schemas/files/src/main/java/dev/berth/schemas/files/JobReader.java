package dev.berth.schemas.files;

import dev.berth.avro.Condition;
import dev.berth.avro.CronSpec;
import dev.berth.avro.GangSpec;
import dev.berth.avro.GangStyle;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.Overlap;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.schemas.spec.JobCheck;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a job file into a record. {@link JobCheck} judges the values, and this gives the line. */
final class JobReader {
  private static final Set<String> KEYS =
      withTaskKeys(
          "kind",
          "name",
          "pool",
          "queue",
          "user",
          "type",
          "priority",
          "instances",
          "maxRunning",
          "retries",
          "preemptible",
          "onUnsatisfiable",
          "after",
          "cron",
          "gang",
          "roles",
          "maxUnavailable",
          "update");
  private static final Set<String> ROLE_KEYS = withTaskKeys("name", "instances");
  private static final List<String> CRON_KEYS = List.of("schedule", "zone", "overlap");
  private static final List<String> GANG_KEYS = List.of("min", "timeout", "style", "within");
  private static final List<String> UPDATE_KEYS =
      List.of("batch", "watch", "maxFailures", "rollback", "pauseAfterBatch", "deadline");

  private JobReader() {}

  static JobFile read(Value keys) {
    Value kind = keys.get("kind");
    if (kind != null && !kind.text().equalsIgnoreCase("job")) {
      throw kind.refusal("expected a job, found " + Text.quote(kind.text()));
    }
    for (String resource : List.of("cpu", "memory", "gpu")) {
      keys.ifPresent(resource, JobReader::refuseOutsideResources);
    }
    JobSpec job = job(keys.allowOnly(KEYS));
    Value poolKey = keys.get("pool");
    String pool = poolKey == null ? null : poolKey.text();
    try {
      if (pool != null) {
        Names.check("pool", pool);
      }
      JobCheck.check(job);
    } catch (Refusal refusal) {
      throw origin(keys, refusal.keys()).locate(refusal);
    }
    return new JobFile(pool, job);
  }

  private static JobSpec job(Value keys) {
    JobSpec job = JobSpec.newBuilder().build();
    keys.ifPresent("name", value -> job.setName(value.text()));
    keys.ifPresent("queue", value -> job.setQueue(value.text()));
    keys.ifPresent("user", value -> job.setUser(value.text()));
    keys.ifPresent("type", value -> job.setType(value.code(JobType.class)));
    keys.ifPresent("priority", value -> job.setPriority(value.integer()));
    keys.ifPresent("instances", value -> job.setInstances(value.integer()));
    keys.ifPresent("maxRunning", value -> job.setMaxRunning(value.integer()));
    keys.ifPresent("retries", value -> job.setRetries(value.integer()));
    keys.ifPresent("preemptible", value -> job.setPreemptible(value.bool()));
    keys.ifPresent(
        "onUnsatisfiable", value -> job.setOnUnsatisfiable(value.code(OnUnsatisfiable.class)));
    keys.ifPresent("after", value -> job.setAfter(after(value)));
    keys.ifPresent("cron", value -> job.setCron(cron(value)));
    keys.ifPresent("gang", value -> job.setGang(gang(value)));
    keys.ifPresent("maxUnavailable", value -> job.setMaxUnavailable(value.integer()));
    keys.ifPresent("update", value -> job.setUpdate(update(value)));
    TaskSpec task = TaskReader.read(keys);
    keys.ifPresent("roles", value -> job.setRoles(roles(value, task)));
    if (job.getRoles().isEmpty()) {
      job.setTask(task);
    } else if (keys.get("instances") != null) {
      throw keys.require("instances").refusal("a job with roles gives instances in each role");
    }
    return job;
  }

  private static List<RoleSpec> roles(Value list, TaskSpec inherited) {
    List<Value> items = list.items();
    // Each role gets a copy of these, so their size is judged before they are multiplied.
    long entries =
        1L
            + inherited.getEnv().size()
            + inherited.getArgv().size()
            + inherited.getResources().size()
            + inherited.getConstraints().size()
            + inherited.getMaxPer().size()
            + inherited.getPorts().size();
    if (entries * items.size() > Limits.COMMAND_BYTES) {
      throw list.locate(
          Refusal.limit("with what they inherit they pass the limit of 256 KiB in a command")
              .under("roles"));
    }
    List<RoleSpec> roles = new ArrayList<>();
    for (Value keys : items) {
      RoleSpec.Builder role =
          RoleSpec.newBuilder()
              .setName(keys.allowOnly(ROLE_KEYS).require("name").text())
              .setTask(TaskReader.read(keys, inherited));
      keys.ifPresent("instances", value -> role.setInstances(value.integer()));
      roles.add(role.build());
    }
    return roles;
  }

  /** A name, or a list of names, waits for success. */
  private static Map<String, Condition> after(Value jobs) {
    if (jobs.isMapping()) {
      return TaskReader.each(jobs, condition -> condition.code(Condition.class));
    }
    Map<String, Condition> after = new LinkedHashMap<>();
    jobs.texts().forEach(name -> after.put(name, Condition.SUCCESS));
    return after;
  }

  private static CronSpec cron(Value keys) {
    if (!keys.isMapping()) {
      return CronSpec.newBuilder().setSchedule(keys.text()).build();
    }
    CronSpec.Builder cron =
        CronSpec.newBuilder().setSchedule(keys.allowOnly(CRON_KEYS).require("schedule").text());
    keys.ifPresent("zone", value -> cron.setZone(value.text()));
    keys.ifPresent("overlap", value -> cron.setOverlap(value.code(Overlap.class)));
    return cron.build();
  }

  private static @Nullable GangSpec gang(Value keys) {
    GangSpec gang = GangSpec.newBuilder().build();
    if (!keys.isMapping()) {
      return keys.bool() ? gang : null;
    }
    keys.allowOnly(GANG_KEYS);
    keys.ifPresent("min", value -> gang.setMin(value.integer()));
    keys.ifPresent("timeout", value -> gang.setTimeoutMs(value.durationOrNeverMs()));
    keys.ifPresent("style", value -> gang.setStyle(value.code(GangStyle.class)));
    keys.ifPresent("within", value -> gang.setWithin(value.text()));
    return gang;
  }

  private static UpdatePolicy update(Value keys) {
    keys.allowOnly(UPDATE_KEYS);
    UpdatePolicy update = UpdatePolicy.newBuilder().build();
    keys.ifPresent(
        "batch", value -> update.setBatch(value.items().stream().map(Value::integer).toList()));
    keys.ifPresent("watch", value -> update.setWatchMs(value.durationMs()));
    keys.ifPresent("maxFailures", value -> update.setMaxFailures(value.integer()));
    keys.ifPresent("rollback", value -> update.setRollback(value.bool()));
    keys.ifPresent("pauseAfterBatch", value -> update.setPauseAfterBatch(value.bool()));
    keys.ifPresent("deadline", value -> update.setDeadlineMs(value.durationOrNeverMs()));
    return update;
  }

  /** Where the value at fault was written. A role may have it from the job. */
  private static Value origin(Value job, List<String> path) {
    Value own = job.nearest(path);
    if (path.size() > 2 && path.get(0).equals("roles")) {
      String innermost = path.get(path.size() - 1);
      Value inherited = job.nearest(path.subList(2, path.size()));
      boolean roleLacksKey = own.key().equals("roles") && inherited != job;
      if (roleLacksKey || (!own.key().equals(innermost) && inherited.key().equals(innermost))) {
        return inherited;
      }
    }
    return own;
  }

  private static void refuseOutsideResources(Value amount) {
    throw amount.refusal("unknown key here; write resources: {" + amount.key() + ": ...}");
  }

  private static Set<String> withTaskKeys(String... keys) {
    return Stream.concat(Stream.of(keys), TaskReader.KEYS.stream())
        .collect(Collectors.toUnmodifiableSet());
  }
}
