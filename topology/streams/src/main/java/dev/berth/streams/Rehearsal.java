package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.engine.Engine;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.schemas.host.Daemons;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * Runs a made-up pool in memory, once, when this process first stands by for a sizeable one. A
 * standby otherwise never runs the engine, and would take over with none of it compiled.
 */
final class Rehearsal implements StandbyUpdateListener {
  private static final long SIZEABLE_RECORDS = 1_000;
  private static final int NODES = 200;
  private static final int JOBS = 100;
  private static final int TASKS_PER_JOB = 100;
  private static final int TAKEOVERS = 12;
  private static final String POOL = CommandCheck.DEFAULT_POOL;

  private final ValueFormats formats;
  private final LongAdder records = new LongAdder();
  private final AtomicBoolean begun = new AtomicBoolean();

  Rehearsal(ValueFormats formats) {
    this.formats = formats;
  }

  @Override
  public void onBatchLoaded(
      TopicPartition partition,
      String store,
      TaskId task,
      long batchEnd,
      long batchSize,
      long end) {
    records.add(batchSize);
    if (records.sum() >= SIZEABLE_RECORDS && begun.compareAndSet(false, true)) {
      Daemons.named("berth-rehearsal").newThread(this::run).start();
    }
  }

  @Override
  public void onUpdateStart(TopicPartition partition, String store, long start) {}

  @Override
  public void onUpdateSuspended(
      TopicPartition partition, String store, long offset, long end, SuspendReason reason) {}

  private void run() {
    Store state = new MemoryStore();
    Store requests = new MemoryStore();
    for (int takeover = 0; takeover < TAKEOVERS; takeover++) {
      Engine engine = Engine.open(POOL, state, requests, new Encoded());
      for (int node = 0; node < NODES; node++) {
        engine.apply(heartbeat("n" + node), takeover);
      }
      for (int job = 0; job < JOBS; job++) {
        engine.apply(submission(takeover + "-" + job, takeover == 0 ? TASKS_PER_JOB : 1), takeover);
      }
      boolean more = true;
      while (more) {
        more = engine.pass() || engine.publishStatus();
      }
      engine.save();
    }
  }

  private static Command heartbeat(String node) {
    Heartbeat heartbeat =
        Heartbeat.newBuilder()
            .setNode(node)
            .setIncarnation(node)
            .setSequence(0)
            .setCapacity(Map.of("cpu", 64_000L))
            .build();
    return Command.newBuilder().setHeartbeat(heartbeat).build();
  }

  private static Command submission(String name, int instances) {
    TaskSpec task = TaskSpec.newBuilder().setCommand("true").build();
    JobSpec job = JobSpec.newBuilder().setName(name).setInstances(instances).setTask(task).build();
    return Command.newBuilder().setRequestId(name).setSubmit(new Submit(job, false, null)).build();
  }

  /** Encodes the bulky outputs, and sends nothing. */
  private final class Encoded implements Outputs {
    @Override
    public void placement(String node, long attemptId, @Nullable Placement placement) {
      if (placement != null) {
        formats.placements.write(placement);
      }
    }

    @Override
    public void status(String key, @Nullable Status status) {
      if (status != null) {
        formats.status.write(status);
      }
    }

    @Override
    public void event(Event event) {
      formats.events.write(new EventBatch(POOL, List.of(event)));
    }

    @Override
    public void reply(Reply reply) {}

    @Override
    public void rejection(Rejection rejection) {}
  }
}
