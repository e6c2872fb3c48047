package dev.berth.schemas.files;

import static dev.berth.schemas.files.Form.BOOLEAN;
import static dev.berth.schemas.files.Form.DURATION;
import static dev.berth.schemas.files.Form.DURATION_OR_NEVER;
import static dev.berth.schemas.files.Form.INTEGER;
import static dev.berth.schemas.files.Form.TEXT;
import static dev.berth.schemas.files.Form.TEXTS;
import static dev.berth.schemas.files.Form.code;
import static dev.berth.schemas.files.Form.mapOf;
import static dev.berth.schemas.files.TaskKeys.TASK;
import static java.util.Objects.requireNonNullElseGet;

import dev.berth.avro.BackoffSpec;
import dev.berth.avro.Condition;
import dev.berth.avro.CronSpec;
import dev.berth.avro.Expose;
import dev.berth.avro.GangSpec;
import dev.berth.avro.GangStyle;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.Overlap;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskFile;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The keys of a job file, with those of {@link TaskKeys}. {@link JobCheck} judges their values. */
final class JobKeys {
  private static final Form<Long> TIME =
      Form.of(
          time -> time.parse(JobKeys::timeMs), timeMs -> Instant.ofEpochMilli(timeMs).toString());

  private static final KeyTable<BackoffSpec> BACKOFF =
      new KeyTable<>(BackoffSpec.newBuilder()::build)
          .key("first", DURATION, BackoffSpec::getFirstMs, BackoffSpec::setFirstMs)
          .key("max", DURATION, BackoffSpec::getMaxMs, BackoffSpec::setMaxMs);

  static final KeyTable<RoleSpec> ROLE =
      new KeyTable<>(() -> RoleSpec.newBuilder().setName("").setTask(TASK.blank()).build())
          .key("name", TEXT, RoleSpec::getName, RoleSpec::setName)
          .key("instances", INTEGER, RoleSpec::getInstances, RoleSpec::setInstances)
          .include(TASK, RoleSpec::getTask);

  private static final KeyTable<CronSpec> CRON =
      new KeyTable<>(CronSpec.newBuilder().setSchedule("")::build)
          .key("schedule", TEXT, CronSpec::getSchedule, CronSpec::setSchedule)
          .key("zone", TEXT, CronSpec::getZone, CronSpec::setZone)
          .key("overlap", code(Overlap.class), CronSpec::getOverlap, CronSpec::setOverlap);

  private static final KeyTable<GangSpec> GANG =
      new KeyTable<>(GangSpec.newBuilder()::build)
          .key("min", INTEGER, GangSpec::getMin, GangSpec::setMin)
          .key("timeout", DURATION_OR_NEVER, GangSpec::getTimeoutMs, GangSpec::setTimeoutMs)
          .key("style", code(GangStyle.class), GangSpec::getStyle, GangSpec::setStyle)
          .key("within", TEXT, GangSpec::getWithin, GangSpec::setWithin);

  private static final Form<List<Integer>> ONE_OR_MORE =
      Form.of(
          list -> list.items().stream().map(Value::integer).toList(),
          sizes -> sizes.size() == 1 ? sizes.get(0) : List.copyOf(sizes));

  private static final KeyTable<UpdatePolicy> UPDATE =
      new KeyTable<>(UpdatePolicy.newBuilder()::build)
          .key("batch", ONE_OR_MORE, UpdatePolicy::getBatch, UpdatePolicy::setBatch)
          .key("surge", INTEGER, UpdatePolicy::getSurge, UpdatePolicy::setSurge)
          .key("watch", DURATION, UpdatePolicy::getWatchMs, UpdatePolicy::setWatchMs)
          .key("maxFailures", INTEGER, UpdatePolicy::getMaxFailures, UpdatePolicy::setMaxFailures)
          .key("rollback", BOOLEAN, UpdatePolicy::getRollback, UpdatePolicy::setRollback)
          .key(
              "pauseAfterBatch",
              BOOLEAN,
              UpdatePolicy::getPauseAfterBatch,
              UpdatePolicy::setPauseAfterBatch)
          .key(
              "deadline",
              DURATION_OR_NEVER,
              UpdatePolicy::getDeadlineMs,
              UpdatePolicy::setDeadlineMs);

  private static final KeyTable<Expose> EXPOSE =
      new KeyTable<>(Expose.newBuilder().setHost("")::build)
          .key("host", TEXT, Expose::getHost, Expose::setHost)
          .key("port", TEXT, Expose::getPort, Expose::setPort);

  private static final Form<Map<String, Condition>> CONDITIONS = mapOf(code(Condition.class));

  /** The roles come after the task's keys, which they inherit. */
  static final KeyTable<JobSpec> JOB =
      new KeyTable<>(() -> JobSpec.newBuilder().setTask(TASK.blank()).build())
          .key("name", TEXT, JobSpec::getName, JobSpec::setName)
          .key(
              "queue",
              (job, queue) -> Specs.setQueue(job, queue.text()),
              (job, withDefaults) -> withDefaults || Specs.namesQueue(job) ? job.getQueue() : null)
          .key("user", TEXT, JobSpec::getUser, JobSpec::setUser)
          .key("labels", mapOf(TEXT), JobSpec::getLabels, JobSpec::setLabels)
          .key("type", code(JobType.class), JobSpec::getType, JobSpec::setType)
          .key("priority", INTEGER, JobSpec::getPriority, JobSpec::setPriority)
          .key(
              "instances",
              INTEGER,
              job -> job.getRoles().isEmpty() ? job.getInstances() : null,
              JobSpec::setInstances)
          .key("everyNode", BOOLEAN, JobSpec::getEveryNode, JobSpec::setEveryNode)
          .include(
              TASK,
              job ->
                  job.getRoles().isEmpty()
                      ? requireNonNullElseGet(job.getTask(), TASK::blank)
                      : null)
          .key("roles", JobKeys::readRoles, JobKeys::printRoles)
          .key("maxRunning", INTEGER, JobSpec::getMaxRunning, JobSpec::setMaxRunning)
          .key("retries", INTEGER, JobSpec::getRetries, JobSpec::setRetries)
          .key("backoff", BACKOFF.form(), JobSpec::getBackoff, JobSpec::setBackoff)
          .key("noRetryOn", TEXTS, JobSpec::getNoRetryOn, JobSpec::setNoRetryOn)
          .keyOrElse(
              "preemptible",
              BOOLEAN,
              JobSpec::getPreemptible,
              JobSpec::setPreemptible,
              job -> job.getType() != JobType.SERVICE)
          .keyOrElse(
              "onUnsatisfiable",
              code(OnUnsatisfiable.class),
              JobSpec::getOnUnsatisfiable,
              JobSpec::setOnUnsatisfiable,
              Specs::usualOnUnsatisfiable)
          .key("delay", DURATION, JobSpec::getDelayMs, JobSpec::setDelayMs)
          .key("startAt", TIME, JobSpec::getStartAtMs, JobSpec::setStartAtMs)
          .key("serial", TEXT, JobSpec::getSerial, JobSpec::setSerial)
          .key("after", CONDITIONS.readBy(JobKeys::after), JobSpec::getAfter, JobSpec::setAfter)
          .key("cron", CRON.form().readBy(JobKeys::cron), JobSpec::getCron, JobSpec::setCron)
          .key(
              "gang",
              new Form<>(JobKeys::gang, JobKeys::printGang),
              JobSpec::getGang,
              JobSpec::setGang)
          .key(
              "expose",
              EXPOSE.form().readBy(JobKeys::expose),
              JobSpec::getExpose,
              JobSpec::setExpose)
          .key("shutdownDelay", DURATION, JobSpec::getShutdownDelayMs, JobSpec::setShutdownDelayMs)
          .key("maxUnavailable", INTEGER, JobSpec::getMaxUnavailable, JobSpec::setMaxUnavailable)
          .keyOrElse(
              "update",
              UPDATE.form(),
              JobSpec::getUpdate,
              JobSpec::setUpdate,
              job -> UPDATE.blank());

  private JobKeys() {}

  /** A time without its zone would mean another on each machine. */
  private static long timeMs(String text) {
    try {
      return ZonedDateTime.parse(
              text.strip().replaceFirst("(?<=\\d) (?=\\d)", "T").replace(" ", ""))
          .toInstant()
          .toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw Refusal.invalid(
          "expected a time with its zone, like 2030-01-01T09:00:00Z or 2030-01-01 09:00+01:00, found "
              + Text.quote(text));
    }
  }

  private static void readRoles(JobSpec job, Value list) {
    TaskSpec inherited = job.getTask();
    // Each role gets a copy of these, so their size is judged before they are multiplied.
    long entries = 1L + (inherited.getInput() == null ? 0 : inherited.getInput().remaining());
    for (TaskFile file : inherited.getFiles().values()) {
      entries += file.getContent() == null ? 0 : file.getContent().remaining();
    }
    for (Schema.Field field : inherited.getSchema().getFields()) {
      Object value = inherited.get(field.pos());
      entries += value instanceof Map<?, ?> map ? map.size() : 0;
      entries += value instanceof List<?> items ? items.size() : 0;
    }
    if (entries * list.items().size() > Limits.COMMAND_BYTES) {
      throw list.locate(
          Refusal.limit("with what they inherit they pass the limit of 256 KiB in a command")
              .under("roles"));
    }
    List<RoleSpec> roles = new ArrayList<>();
    for (Value keys : list.items()) {
      RoleSpec role = ROLE.blank();
      role.setTask(TaskSpec.newBuilder(inherited).build());
      if (keys.get("command") != null || keys.get("handler") != null) {
        role.getTask().setCommand(null);
        role.getTask().setArgv(List.of());
        role.getTask().setHandler(null);
      }
      roles.add(ROLE.readInto(role, keys));
      keys.require("name");
    }
    job.setRoles(roles);
    job.setTask(roles.isEmpty() ? inherited : null);
  }

  private static @Nullable Object printRoles(JobSpec job, boolean withDefaults) {
    return job.getRoles().isEmpty()
        ? null
        : job.getRoles().stream().map(role -> ROLE.print(role, withDefaults)).toList();
  }

  /** A name, or a list of names, waits for success. */
  private static @Nullable Map<String, Condition> after(Value jobs) {
    if (jobs.isMapping()) {
      return CONDITIONS.reader().read(jobs);
    }
    Map<String, Condition> after = new LinkedHashMap<>();
    jobs.texts().forEach(name -> after.put(name, Condition.SUCCESS));
    return after;
  }

  private static CronSpec cron(Value keys) {
    CronSpec cron = keys.isMapping() ? CRON.read(keys) : CRON.blank();
    cron.setSchedule((keys.isMapping() ? keys.require("schedule") : keys).text());
    return cron;
  }

  private static Expose expose(Value keys) {
    Expose expose = keys.isMapping() ? EXPOSE.read(keys) : EXPOSE.blank();
    expose.setHost(
        (keys.isMapping() ? keys.require("host") : keys).text().toLowerCase(Locale.ROOT));
    return expose;
  }

  private static @Nullable GangSpec gang(Value keys) {
    return keys.isMapping() ? GANG.read(keys) : keys.bool() ? GANG.blank() : null;
  }

  private static Object printGang(GangSpec gang, boolean withDefaults) {
    Map<String, Object> keys = GANG.print(gang, withDefaults);
    return keys.isEmpty() ? true : keys;
  }
}
