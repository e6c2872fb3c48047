package dev.berth.gateway.testing;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolStatus;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import java.util.List;
import java.util.Map;

/** Plain status records, for a test to change what it cares about. */
public final class Samples {
  private Samples() {}

  public static JobStatus job(String name, long jobId, JobState state) {
    TaskSpec task = TaskSpec.newBuilder().setCommand("echo " + name).build();
    JobStatus job = new JobStatus();
    job.setName(name);
    job.setJobId(jobId);
    job.setRequestId("request-" + jobId);
    job.setSpec(JobSpec.newBuilder().setName(name).setUser("ana").setTask(task).build());
    job.setState(state);
    job.setIds("0");
    job.setInstances(1);
    job.setFailedIds("");
    job.setMessage("");
    job.setLastRuns(List.of());
    job.setFollows(List.of());
    job.setSubmittedMs(System.currentTimeMillis());
    return job;
  }

  public static TaskStatus task(int instance, long attemptId, TaskState state) {
    return TaskStatus.newBuilder()
        .setInstance(instance)
        .setState(state)
        .setVersion(1)
        .setCommand("echo")
        .setAttemptId(attemptId)
        .setNode("n1")
        .setEndedMs(state == TaskState.RUNNING ? null : System.currentTimeMillis())
        .build();
  }

  public static NodeStatus node(String name, NodeState state, Map<String, String> labels) {
    return NodeStatus.newBuilder()
        .setName(name)
        .setState(state)
        .setIncarnation("one")
        .setAddress("127.0.0.1")
        .setVersion("1")
        .setLabels(labels)
        .setCapacity(Map.of("cpu", 4000L))
        .setUsed(Map.of())
        .setGpuUsed(List.of())
        .setTasks(0)
        .build();
  }

  public static QueueStatus queue(String path) {
    Map<String, Long> cpu = Map.of("cpu", 1500L);
    return new QueueStatus(
        path,
        true,
        false,
        1.0,
        QueueOrder.FAIR,
        cpu,
        Map.of(),
        cpu,
        List.of("ana"),
        1,
        1,
        List.of());
  }

  static PoolStatus summary() {
    return PoolStatus.newBuilder()
        .setCapacity(Map.of("cpu", 4000L, "memory", 1L << 30))
        .setUsed(Map.of("cpu", 1500L))
        .setNodes(1)
        .setLiveJobs(1)
        .setNodeTimeoutMs(30_000)
        .setPlacement(PlacementPolicy.PACK)
        .build();
  }
}
