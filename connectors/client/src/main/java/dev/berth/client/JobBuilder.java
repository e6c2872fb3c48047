package dev.berth.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.BackoffSpec;
import dev.berth.avro.Command;
import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds a {@link JobSpec} from values as a job file has them. Each method is named after its key
 * there. Keys that have none can be set on the spec. A bad value is an {@link
 * IllegalArgumentException}.
 *
 * <pre>{@code
 * JobBuilder.command("./encode").input(video).memory("4Gi").timeLimit(Duration.ofHours(1)).build()
 * }</pre>
 */
public final class JobBuilder {
  private static final JobSpec USUAL_JOB = JobSpec.newBuilder().build();
  private static final TaskSpec USUAL_TASK = TaskSpec.newBuilder().build();

  private final JobSpec job = Specs.copyFields(USUAL_JOB, new JobSpec());
  private final TaskSpec task = Specs.copyFields(USUAL_TASK, new TaskSpec());
  private final Map<String, String> labels = new HashMap<>();
  private final Map<String, String> env = new HashMap<>();
  private final Map<String, Long> resources = new HashMap<>();
  private final Map<String, Condition> after = new HashMap<>();
  private final List<String> constraints = new ArrayList<>();
  private final List<String> noRetryOn = new ArrayList<>();

  private JobBuilder() {}

  /** A job for a worker that has this handler. */
  public static JobBuilder handler(String name) {
    JobBuilder builder = new JobBuilder();
    builder.task.setHandler(name);
    return builder;
  }

  /** A job that runs this under {@code sh -c}. */
  public static JobBuilder command(String script) {
    JobBuilder builder = new JobBuilder();
    builder.task.setCommand(script);
    return builder;
  }

  /** A job that runs a program with these words as they are. */
  public static JobBuilder command(List<String> words) {
    JobBuilder builder = new JobBuilder();
    builder.task.setArgv(List.copyOf(words));
    return builder;
  }

  /** The command that submits a job, for a program's own producer. Its record's key is the pool. */
  public static Command submission(String pool, JobSpec job, String requestId) {
    Command command = new Command();
    command.setPool(pool);
    command.setRequestId(requestId);
    command.setCaller("");
    command.setSubmit(new Submit());
    command.getSubmit().setJob(job);
    return command;
  }

  public JobBuilder name(String name) {
    job.setName(name);
    return this;
  }

  public JobBuilder queue(String path) {
    Specs.setQueue(job, path);
    return this;
  }

  public JobBuilder priority(int priority) {
    job.setPriority(priority);
    return this;
  }

  public JobBuilder instances(int count) {
    job.setInstances(count);
    return this;
  }

  public JobBuilder maxRunning(int count) {
    job.setMaxRunning(count);
    return this;
  }

  public JobBuilder label(String key, String value) {
    labels.put(key, value);
    return this;
  }

  /** Up to 128 KiB. */
  public JobBuilder input(byte[] bytes) {
    task.setInput(ByteBuffer.wrap(bytes.clone()));
    return this;
  }

  /** As UTF-8. */
  public JobBuilder input(String text) {
    return input(text.getBytes(UTF_8));
  }

  public JobBuilder env(String variable, String value) {
    env.put(variable, value);
    return this;
  }

  /** Such as {@code "2"} or {@code "250m"}. */
  public JobBuilder cpu(String amount) {
    return resource("cpu", amount);
  }

  /** Such as {@code "4Gi"}. */
  public JobBuilder memory(String amount) {
    return resource("memory", amount);
  }

  public JobBuilder resource(String name, String amount) {
    try {
      resources.put(name, Quantities.parse(name, amount));
      return this;
    } catch (Refusal refusal) {
      throw new IllegalArgumentException(refusal.under(name).getMessage(), refusal);
    }
  }

  /** Such as {@code "zone in (a, b)"}. */
  public JobBuilder constraint(String selector) {
    constraints.add(selector);
    return this;
  }

  public JobBuilder timeLimit(Duration limit) {
    task.setTimeLimitMs(limit.toMillis());
    return this;
  }

  public JobBuilder stopGrace(Duration grace) {
    task.setStopGraceMs(grace.toMillis());
    return this;
  }

  public JobBuilder onDisconnect(OnDisconnect policy) {
    task.setOnDisconnect(policy);
    return this;
  }

  public JobBuilder retries(int count) {
    job.setRetries(count);
    return this;
  }

  /** The wait before a retry doubles from the first to the most. */
  public JobBuilder backoff(Duration first, Duration max) {
    job.setBackoff(new BackoffSpec(first.toMillis(), max.toMillis()));
    return this;
  }

  public JobBuilder noRetryOn(int exitCode) {
    return noRetryOn(Integer.toString(exitCode));
  }

  /** Such as {@code "out-of-memory"} or {@code "time-limit"}. */
  public JobBuilder noRetryOn(String outcome) {
    noRetryOn.add(outcome);
    return this;
  }

  public JobBuilder delay(Duration delay) {
    job.setDelayMs(delay.toMillis());
    return this;
  }

  public JobBuilder startAt(Instant time) {
    job.setStartAtMs(time.toEpochMilli());
    return this;
  }

  /** One user's jobs with the same value run one at a time, in the order of submission. */
  public JobBuilder serial(String value) {
    job.setSerial(value);
    return this;
  }

  public JobBuilder after(String otherJob, Condition condition) {
    after.put(otherJob, condition);
    return this;
  }

  /** A spec of its own, which later calls do not change. The scheduler judges its values. */
  public JobSpec build() {
    TaskSpec builtTask = Specs.copyFields(task, new TaskSpec());
    builtTask.setEnv(copy(env));
    builtTask.setResources(copy(resources));
    builtTask.setConstraints(List.copyOf(constraints));
    builtTask.setArgv(List.copyOf(task.getArgv()));
    builtTask.setMaxPer(Map.of());
    builtTask.setPorts(List.of());
    builtTask.setFixedPorts(Map.of());
    builtTask.setMounts(List.of());
    builtTask.setFiles(Map.of());
    builtTask.setSecrets(Map.of());
    JobSpec built = Specs.copyFields(job, new JobSpec());
    built.setTask(builtTask);
    built.setLabels(copy(labels));
    built.setAfter(copy(after));
    built.setNoRetryOn(List.copyOf(noRetryOn));
    built.setRoles(List.of());
    return built;
  }

  private static <V> Map<String, V> copy(Map<String, V> map) {
    return map.isEmpty() ? Map.of() : new HashMap<>(map);
  }
}
