package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Outcome;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Commands for tests. A submission's request id is its job's name. */
final class Commands {
  private static final AtomicLong SEQUENCE = new AtomicLong();

  private Commands() {}

  static Command submit(String pool, String job, int instances) {
    TaskSpec task = TaskSpec.newBuilder().setCommand("work").build();
    JobSpec spec = JobSpec.newBuilder().setName(job).setInstances(instances).setTask(task).build();
    return to(pool).setRequestId(job).setSubmit(Submit.newBuilder().setJob(spec).build()).build();
  }

  static Command submit(String job) {
    return submit("default", job, 1);
  }

  static Command configure(String pool, long nodeTimeoutMs) {
    PoolSpec spec = PoolSpec.newBuilder().setNodeTimeoutMs(nodeTimeoutMs).build();
    return to(pool).setRequestId("configure").setConfigure(new ConfigurePool(spec)).build();
  }

  /** Of the node n1, which has 100,000 cores. */
  static Command heartbeat(String pool, long... exitedAttempts) {
    List<TaskReport> reports =
        Arrays.stream(exitedAttempts)
            .mapToObj(
                id ->
                    TaskReport.newBuilder()
                        .setAttemptId(id)
                        .setOutcome(Outcome.EXITED)
                        .setExitCode(0)
                        .build())
            .toList();
    Heartbeat heartbeat =
        Heartbeat.newBuilder()
            .setNode("n1")
            .setIncarnation("first")
            .setSequence(SEQUENCE.incrementAndGet())
            .setCapacity(Map.of("cpu", 100_000_000L))
            .setReports(reports)
            .build();
    return to(pool).setHeartbeat(heartbeat).build();
  }

  static Command.Builder to(String pool) {
    return Command.newBuilder().setPool(pool).setCaller("ana");
  }
}
