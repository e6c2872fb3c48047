package dev.berth.schemas.view;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.RunResult;
import dev.berth.avro.SecondAttempt;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.Usage;
import dev.berth.avro.Waiting;
import dev.berth.schemas.files.JobFile;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The one JSON shape of a job, which scenarios, the command line and the HTTP API share. It is made
 * of maps with string keys, lists, strings, numbers and booleans. Every field is always there, null
 * where it does not apply.
 */
public final class JobView {
  private JobView() {}

  /** The whole job. {@code tasks} is in order of instance. */
  public static Map<String, @Nullable Object> of(JobStatus job, List<TaskStatus> tasks) {
    Map<String, String> nodes = new LinkedHashMap<>();
    Map<String, String> commands = new LinkedHashMap<>();
    for (TaskStatus task : tasks) {
      if (isLive(task) && task.getState() != TaskState.STOPPING) {
        nodes.put(Integer.toString(task.getInstance()), task.getNode());
        commands.put(Integer.toString(task.getInstance()), task.getCommand());
      }
    }
    Map<String, @Nullable Object> view = compact(job);
    view.put("requestId", job.getRequestId());
    view.put("ids", job.getIds());
    view.put("failedIds", IdSet.parse(job.getFailedIds()).stream().boxed().toList());
    view.put("nodes", nodes);
    view.put("commands", commands);
    view.put("spec", new JobFile(null, job.getSpec()).toTree());
    view.put("tasks", tasks.stream().map(JobView::task).toList());
    return view;
  }

  /** Whether the instance has an attempt on a node. */
  public static boolean isLive(TaskStatus task) {
    return switch (task.getState()) {
      case STARTING, PREPARING, RUNNING, STOPPING -> true;
      default -> false;
    };
  }

  /** For lists: the fields whose size does not grow with the job's. */
  public static Map<String, @Nullable Object> compact(JobStatus job) {
    JobSpec spec = job.getSpec();
    Waiting wait = job.getWait();
    UpdateStatus update = job.getUpdate();
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("name", job.getName());
    view.put("jobId", job.getJobId());
    view.put("queue", spec.getQueue());
    view.put("user", spec.getUser());
    view.put("verified", job.getVerified());
    view.put("labels", new TreeMap<>(spec.getLabels()));
    view.put("type", code(spec.getType()));
    view.put("priority", spec.getPriority());
    view.put("state", code(job.getState()));
    view.put("message", job.getMessage());
    view.put("reason", wait == null ? null : code(wait.getReason()));
    view.put("reasonMessage", wait == null ? null : wait.getMessage());
    view.put("returnAtMs", wait == null ? null : wait.getReturnAtMs());
    view.put("update", update == null ? null : code(update.getState()));
    view.put("rollout", update == null ? null : rollout(update));
    view.put("instances", job.getInstances());
    view.put("running", job.getRunning());
    view.put("healthy", job.getHealthy());
    view.put("waiting", job.getWaiting());
    view.put("stopping", job.getStopping());
    view.put("succeeded", job.getSucceeded());
    view.put("failed", job.getFailed());
    view.put("starts", job.getStarts());
    view.put("stops", job.getStops());
    view.put("failures", job.getFailures());
    view.put("preemptions", job.getPreemptions());
    view.put("runs", job.getRuns());
    view.put("lastRuns", job.getLastRuns().stream().map(JobView::run).toList());
    view.put("nextRunMs", job.getNextRunMs());
    view.put("cronJob", job.getCronJob());
    view.put("follows", List.copyOf(job.getFollows()));
    view.put("held", job.getHeld());
    view.put("fellBack", job.getFellBack());
    view.put("submittedMs", job.getSubmittedMs());
    view.put("startedMs", job.getStartedMs());
    view.put("endedMs", job.getEndedMs());
    view.put("usage", usage(job.getUsage()));
    return view;
  }

  /** One item of the whole job's list of tasks. */
  public static Map<String, @Nullable Object> task(TaskStatus task) {
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("instance", task.getInstance());
    view.put("state", code(task.getState()));
    view.put("version", task.getVersion());
    view.put("command", task.getCommand());
    view.put("attemptId", task.getAttemptId());
    view.put("node", task.getNode());
    view.put("address", task.getAddress());
    view.put("gpuDevices", List.copyOf(task.getGpuDevices()));
    view.put("ports", new TreeMap<>(task.getPorts()));
    view.put("healthy", task.getHealthy());
    view.put("failures", task.getFailures());
    view.put("placedMs", task.getPlacedMs());
    view.put("endedMs", task.getEndedMs());
    view.put("outcome", code(task.getOutcome()));
    view.put("stopCause", code(task.getStopCause()));
    view.put("exitCode", task.getExitCode());
    view.put("message", task.getMessage());
    view.put("usage", usage(task.getUsage()));
    view.put("directory", task.getDirectory());
    view.put("beside", task.getBeside() == null ? null : beside(task.getBeside()));
    return view;
  }

  private static Map<String, @Nullable Object> beside(SecondAttempt attempt) {
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("attemptId", attempt.getAttemptId());
    view.put("version", attempt.getVersion());
    view.put("state", code(attempt.getState()));
    view.put("node", attempt.getNode());
    view.put("address", attempt.getAddress());
    view.put("ports", new TreeMap<>(attempt.getPorts()));
    view.put("healthy", attempt.getHealthy());
    return view;
  }

  private static @Nullable Map<String, Object> usage(@Nullable Usage usage) {
    return usage == null
        ? null
        : new TreeMap<>(
            Map.of("cpuSeconds", usage.getCpuSeconds(), "peakMemory", usage.getPeakMemory()));
  }

  private static Map<String, @Nullable Object> run(RunResult run) {
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("name", run.getName());
    view.put("jobId", run.getJobId());
    view.put("state", code(run.getState()));
    view.put("endedMs", run.getEndedMs());
    view.put("message", run.getMessage());
    return view;
  }

  private static Map<String, @Nullable Object> rollout(UpdateStatus update) {
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("number", update.getNumber());
    view.put("state", code(update.getState()));
    view.put("version", update.getVersion());
    view.put("total", update.getTotal());
    view.put("done", update.getDone());
    view.put("failed", update.getFailed());
    view.put("failedInstance", update.getFailedInstance());
    view.put("failedAttemptId", update.getFailedAttemptId());
    view.put("message", update.getMessage());
    return view;
  }

  private static @Nullable String code(@Nullable Enum<?> value) {
    return value == null ? null : Codes.of(value);
  }
}
