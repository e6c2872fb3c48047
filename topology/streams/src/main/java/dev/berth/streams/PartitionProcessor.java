package dev.berth.streams;

import java.util.Objects;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Ties a {@link Partition} to Kafka Streams: to its life cycle, its records and its commits. */
final class PartitionProcessor implements Processor<byte[], byte[], Address, byte[]> {
  /**
   * A record that comes after this long without a commit does not wait for the next regular one.
   */
  private static final long QUIET_MS = 50;

  /** How often a thread with commands to commit looks whether the commit interval has passed. */
  private static final long COMMIT_CHECK_MS = 3;

  private final Installation installation;
  private @Nullable Running running;

  PartitionProcessor(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void init(ProcessorContext<Address, byte[]> context) {
    close();
    running = new Running(context);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Objects.requireNonNull(running).process(record);
  }

  @Override
  public void close() {
    if (running != null) {
      running.close();
      running = null;
    }
  }

  private final class Running {
    private final ProcessorContext<Address, byte[]> context;
    private final Partition partition;
    private final Alarm alarm;
    private final BeforeCommit beforeCommit;
    private final Runnable stopPacing;
    private long settledMs;
    private boolean awaitsCommit;
    private boolean workIsLeft;

    /** Stays set after an exception. Streams flushes a failed task too, before it aborts. */
    private boolean midway;

    Running(ProcessorContext<Address, byte[]> context) {
      this.context = context;
      this.partition = new Partition(installation, context);
      this.alarm = new Alarm(context, this::wake);
      this.beforeCommit = context.getStateStore(BeforeCommit.NAME);
      beforeCommit.attach(context, this::settle);
      alarm.ringBy(0, installation.clock().millis());
      this.stopPacing = installation.pacer().heed(this::dueMs);
    }

    void process(Record<byte[], byte[]> record) {
      long nowMs = installation.clock().millis();
      midway = true;
      partition.take(Input.of(record, context.recordMetadata().orElseThrow()), nowMs);
      midway = false;
      awaitsCommit = true;
      if (nowMs - settledMs > QUIET_MS) {
        context.commit();
      }
    }

    /** Only mass work gets a commit of its own. One between two regular ones would slow input. */
    void wake() {
      awaitsCommit = true;
      if (workIsLeft) {
        context.commit();
      }
    }

    void settle() {
      if (midway) {
        return;
      }
      midway = true;
      long nowMs = installation.clock().millis();
      long nextMs = partition.settle(nowMs);
      workIsLeft = nextMs <= nowMs;
      midway = false;
      awaitsCommit = false;
      settledMs = installation.clock().millis();
      alarm.ringBy(nextMs, settledMs);
    }

    long dueMs() {
      return awaitsCommit ? installation.clock().millis() + COMMIT_CHECK_MS : alarm.nextMs();
    }

    void close() {
      stopPacing.run();
      beforeCommit.detach();
      alarm.cancel();
      partition.close();
    }
  }
}
