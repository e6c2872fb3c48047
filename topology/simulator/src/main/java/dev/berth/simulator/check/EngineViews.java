package dev.berth.simulator.check;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PastUse;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import dev.berth.engine.Engine;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What the engine says of itself at one moment: the thing to be checked. */
record EngineViews(
    List<Job> jobs, List<NodeStatus> nodes, List<QueueStatus> queues, List<PastUse> pastUse) {
  record Job(JobStatus status, List<TaskStatus> tasks) {
    IdSet waitingIds() {
      IdSet waiting = IdSet.parse(status.getIds());
      for (TaskStatus task : tasks) {
        if (task.getState() != TaskState.WAITING) {
          waiting.remove(task.getInstance());
        }
      }
      return waiting;
    }
  }

  static EngineViews of(Engine engine) {
    List<Job> jobs = new ArrayList<>();
    for (String name : engine.jobNames()) {
      jobs.add(new Job(Objects.requireNonNull(engine.job(name)), engine.tasks(name)));
    }
    return new EngineViews(jobs, engine.nodes(), engine.queues(), engine.pastUse());
  }
}
