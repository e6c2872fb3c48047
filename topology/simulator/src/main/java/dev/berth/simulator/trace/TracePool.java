package dev.berth.simulator.trace;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.Explanation;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.Why;
import dev.berth.engine.Engine;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Outputs;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * The production engine with only what a trace needs around it. Its leases outlast any trace, so
 * nodes speak only when a task ends, and nothing is stored or published.
 */
final class TracePool {
  static final String NAME = "default";

  private static final JobSpec JOB_DEFAULTS = JobSpec.newBuilder().build();
  private static final TaskSpec TASK_DEFAULTS = TaskSpec.newBuilder().setCommand("work").build();

  private final List<Placement> placed = new ArrayList<>();
  private final List<Rejection> rejections = new ArrayList<>();
  private final Engine engine =
      Engine.open(NAME, new MemoryStore(), new MemoryStore(), new Collector());
  private final Deque<Reply> answers = new ArrayDeque<>();
  private long heartbeats = 1;

  TracePool(QueueOrder order, List<NodeSpec> nodes, long timeMs) {
    engine.apply(Messages.configure(NAME, spec(order)), timeMs);
    nodes.forEach(node -> engine.apply(heartbeat(node, 1, List.of()), timeMs));
  }

  static PoolSpec spec(QueueOrder order) {
    return PoolSpec.newBuilder()
        .setNodeTimeoutMs(Limits.DURATION_MS)
        .setPreemptAfterMs(null)
        .setQueues(List.of(QueueSpec.newBuilder().setPath("default").setOrder(order).build()))
        .build();
  }

  static Command heartbeat(NodeSpec node, long sequence, List<TaskReport> reports) {
    return Messages.heartbeat(NAME, node, "trace", sequence, reports, sequence == 1);
  }

  static TaskSpec task(Map<String, Long> resources) {
    TaskSpec task = shallowCopy(TASK_DEFAULTS, new TaskSpec());
    task.setResources(resources);
    return task;
  }

  static JobSpec job(String name, String user, TaskSpec task) {
    JobSpec job = shallowCopy(JOB_DEFAULTS, new JobSpec());
    job.setName(name);
    job.setUser(user);
    job.setTask(task);
    return job;
  }

  private static <R extends SpecificRecord> R shallowCopy(R from, R to) {
    from.getSchema().getFields().forEach(field -> to.put(field.pos(), from.get(field.pos())));
    return to;
  }

  void submit(JobSpec job, long timeMs) {
    engine.apply(Messages.submit(NAME, job), timeMs);
  }

  void report(NodeSpec node, List<TaskReport> reports, long timeMs) {
    engine.apply(heartbeat(node, ++heartbeats, reports), timeMs);
  }

  /** What {@code why} says of a job. */
  Explanation explain(String job, long timeMs) {
    Command command = Messages.envelope(NAME);
    command.setRequestId("why");
    command.setWhy(new Why(job, null));
    // No commit ever comes, which is what bounds the work on questions.
    engine.save();
    engine.apply(command, timeMs);
    return answers.remove().getExplanation();
  }

  long nextWakeMs() {
    return engine.nextWakeMs();
  }

  /** Lets the engine decide, and returns what it placed. */
  List<Placement> schedule(long timeMs) {
    if (engine.nextWakeMs() <= timeMs) {
      engine.apply(Messages.tick(NAME, engine.sequence()), timeMs);
    }
    boolean more = true;
    while (more) {
      more = engine.pass();
    }
    if (!rejections.isEmpty()) {
      Rejection first = rejections.get(0);
      throw new Refusal(
          first.getCode(), "the scheduler refused " + first.getJob() + ": " + first.getMessage());
    }
    List<Placement> placements = List.copyOf(placed);
    placed.clear();
    return placements;
  }

  private final class Collector implements Outputs {
    @Override
    public void placement(String node, long attemptId, @Nullable Placement placement) {
      if (placement != null && placement.getTask() == null) {
        throw new IllegalStateException("the scheduler stopped " + placement.getJob());
      }
      if (placement != null) {
        placed.add(placement);
      }
    }

    @Override
    public void rejection(Rejection rejection) {
      if (rejection.getFinal$()) {
        rejections.add(rejection);
      }
    }

    @Override
    public void reply(Reply reply) {
      answers.add(reply);
    }

    @Override
    public void outcome(JobOutcome outcome) {}

    @Override
    public void event(Event event) {}

    @Override
    public void status(String key, @Nullable Status status) {}
  }
}
