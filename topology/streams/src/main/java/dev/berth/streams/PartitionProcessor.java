package dev.berth.streams;

import dev.berth.kafka.TopicSurvey;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topics;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a {@link HostedPartition} to Kafka Streams: to its life cycle, its records and its commits.
 */
final class PartitionProcessor implements Processor<byte[], byte[], OutputAddress, byte[]> {

  /** Records gather for this long after a commit has ended, and longer behind a backlog. */
  private static final long GATHER_MS = 10;

  private static final Logger LOG = LoggerFactory.getLogger(PartitionProcessor.class);

  private final SchedulerContext installation;
  private final TopicLayout layout;
  private final StateTrust trust;
  private PartitionsHealth.@Nullable Report report;
  private @Nullable Hosting hosting;

  PartitionProcessor(SchedulerContext installation, TopicLayout layout, StateTrust trust) {
    this.installation = installation;
    this.layout = layout;
    this.trust = trust;
  }

  @Override
  public void init(ProcessorContext<OutputAddress, byte[]> context) {
    close();
    report = installation.vitals().open();
    try {
      hosting = host(context, report);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Hosting host(
      ProcessorContext<OutputAddress, byte[]> context, PartitionsHealth.Report report) {
    int number = context.taskId().partition();
    Topics topics = installation.formats().topics();
    PartitionStores stores = new PartitionStores(context);
    if (stores.pools().stream()
        .anyMatch(pool -> Partitions.ofPool(pool, layout.partitions()) != number)) {
      return refuse(TopicSurvey.grownState(topics));
    }
    return switch (trust.judge(
        number, stores.reading(), CommitCount.read(context), layout.stateIsGone())) {
      case RUN -> {
        ChangelogRefill copyBack = new ChangelogRefill(stores, layout.stateId());
        TopicPartition changelog = new TopicPartition(topics.stateChangelog(), number);
        if (!copyBack.isUnderWay()
            && installation.clients().isPastTheEnd(changelog, stores.position(changelog))) {
          yield refuse(StateCheck.cut(topics));
        }
        installation.clients().rewind(number);
        yield new Running(
            context,
            new HostedPartition(installation, layout, context, stores, copyBack, report),
            report);
      }
      case LOST -> refuse(StateCheck.lost(topics));
      case READ_AGAIN -> {
        LOG.info("Reading partition {} again from Kafka, as its local copy may be stale", number);
        yield new Withheld(new TaskCorruptedException(Set.of(context.taskId())));
      }
    };
  }

  private Hosting refuse(String line) {
    installation.vitals().refusal.complete(line);
    return new Withheld(new TaskMigratedException(line));
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Objects.requireNonNull(hosting).process(record);
  }

  @Override
  public void close() {
    if (hosting != null) {
      hosting.close();
      hosting = null;
    }
    if (report != null) {
      report.close();
      report = null;
    }
  }

  private interface Hosting {
    void process(Record<byte[], byte[]> record);

    void close();
  }

  /**
   * A partition that must not run on the state that it has. Streams wipes and restores a task that
   * is corrupted, and drops one that has migrated, but not if it is told so during {@code init}.
   */
  private final class Withheld implements Hosting {
    private final StreamsException objection;
    private final Runnable withdraw;

    Withheld(StreamsException objection) {
      this.objection = objection;
      this.withdraw = installation.clients().object(objection);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      throw objection;
    }

    @Override
    public void close() {
      withdraw.run();
      installation.vitals().reopening = true;
    }
  }

  private final class Running implements Hosting, PollPacer.Paced {
    private final ProcessorContext<OutputAddress, byte[]> context;
    private final HostedPartition partition;
    private final Alarm alarm;
    private final BeforeCommit beforeCommit;
    private final Runnable stopPacing;

    private long gatherUntilMs;
    private boolean justCommitted;
    private boolean backlog;
    private boolean awaitsCommit;
    private boolean workIsLeft;

    /** Stays set after an exception. Streams flushes a failed task too, before it aborts. */
    private boolean midway;

    Running(
        ProcessorContext<OutputAddress, byte[]> context,
        HostedPartition partition,
        PartitionsHealth.Report report) {
      this.context = context;
      this.partition = partition;
      this.alarm = new Alarm(context, this::wake);
      this.beforeCommit = context.getStateStore(BeforeCommit.NAME);
      beforeCommit.attach(context, this::settle);
      alarm.ringBy(0, installation.clock().millis());
      this.stopPacing = installation.pacer().heed(this);
      report.running = true;
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      long nowMs = installation.clock().millis();
      midway = true;
      partition.take(InputRecord.of(record, context.recordMetadata().orElseThrow()), nowMs);
      midway = false;
      awaitsCommit = true;
      if (!backlog && !justCommitted && nowMs >= gatherUntilMs) {
        context.commit();
      }
    }

    /** Only mass work gets a commit at once, and not even that where it would slow input. */
    void wake() {
      awaitsCommit = true;
      if (workIsLeft && !backlog) {
        context.commit();
      }
    }

    void settle() {
      if (midway) {
        return;
      }
      midway = true;
      long nowMs = installation.clock().millis();
      long nextMs = partition.settle(nowMs, backlog);
      workIsLeft = nextMs <= nowMs;
      midway = false;
      awaitsCommit = false;
      justCommitted = true;
      alarm.ringBy(nextMs, installation.clock().millis());
    }

    @Override
    public long dueMs() {
      if (justCommitted) {
        justCommitted = false;
        gatherUntilMs = installation.clock().millis() + GATHER_MS;
      }
      return awaitsCommit ? gatherUntilMs : alarm.nextMs();
    }

    @Override
    public void polled(boolean moreWaits) {
      backlog = moreWaits;
      if (awaitsCommit && !backlog && installation.clock().millis() >= gatherUntilMs) {
        context.commit();
      }
    }

    @Override
    public void close() {
      stopPacing.run();
      beforeCommit.detach();
      alarm.cancel();
      partition.close();
    }
  }
}
