package dev.berth.schemas.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Reason;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.Waiting;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobViewTest {
  private final JobStatus job =
      JobStatus.newBuilder()
          .setName("web")
          .setJobId(7)
          .setRequestId("r")
          .setSpec(JobSpec.newBuilder().setName("web").build())
          .setState(JobState.RUNNING)
          .setIds("0-9")
          .setInstances(10)
          .setRunning(2)
          .setHealthy(1)
          .setWaiting(4)
          .setStopping(1)
          .setSucceeded(0)
          .setFailed(3)
          .setFailedIds("3,5-6")
          .setStarts(11)
          .setStops(12)
          .setFailures(13)
          .setPreemptions(14)
          .setRuns(15)
          .setHeld(false)
          .setFellBack(false)
          .setSubmittedMs(0)
          .build();

  @Test
  void showsCodesAndOnlyRunningInstancesHaveNodes() {
    job.setWait(new Waiting(Reason.NO_ROOM, "full", null));
    job.setUpdate(new UpdateStatus(1, UpdateState.ROLLING_BACK, 1, 2, 1, 1, null, null, ""));
    List<TaskStatus> tasks =
        List.of(
            task(0, TaskState.RUNNING),
            task(1, TaskState.STOPPING),
            task(2, TaskState.STARTING),
            task(3, TaskState.FAILED));

    assertThat(JobView.of(job, tasks))
        .containsEntry("state", "running")
        .containsEntry("reason", "no-room")
        .containsEntry("update", "rolling-back")
        .containsAllEntriesOf(Map.of("running", 2, "waiting", 4, "stopping", 1))
        .containsAllEntriesOf(
            Map.of("starts", 11L, "stops", 12L, "failures", 13L, "preemptions", 14L, "runs", 15L))
        .containsEntry("nodes", Map.of("0", "n0", "2", "n2"))
        .containsEntry("commands", Map.of("0", "serve 0", "2", "serve 2"))
        .containsEntry("failedIds", List.of(3, 5, 6))
        .containsEntry("tasks", tasks.stream().map(JobView::task).toList());
  }

  @Test
  void theCompactFormKeepsNullsAndDropsWhatGrows() {
    assertThat(JobView.compact(job))
        .containsEntry("reason", null)
        .containsEntry("update", null)
        .doesNotContainKeys("tasks", "nodes", "commands", "failedIds", "spec");
  }

  private static TaskStatus task(int instance, TaskState state) {
    return TaskStatus.newBuilder()
        .setInstance(instance)
        .setState(state)
        .setVersion(1)
        .setCommand("serve " + instance)
        .setNode("n" + instance)
        .build();
  }
}
