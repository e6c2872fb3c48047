package dev.berth.gateway.view;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobStatus;
import dev.berth.avro.LogChunk;
import dev.berth.avro.TaskStatus;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSurvey;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Events, rejections, output and outcomes, in a fixed amount of memory however long their topics
 * are.
 */
final class OpenHistory implements AutoCloseable {
  private static final long EVENTS_BYTES = 24 << 20;
  private static final long REJECTIONS_BYTES = 8 << 20;
  private static final long OUTCOMES_BYTES = 4 << 20;
  private static final long OUTPUT_BYTES = 32 << 20;

  private final Connection connection;
  private final TopicSurvey survey;
  private final Map<TopicPartition, RecentRecords> tailed = new HashMap<>();
  private final Archive archive;
  private final EventLog events;
  private final RejectionLog rejections;
  private final TopicLog<LogChunk> output;
  private final TopicLog<JobOutcome> outcomes;
  private final Tailer tailer;

  OpenHistory(Connection connection, TopicSurvey survey) {
    this.connection = connection;
    this.survey = survey;
    Topics topics = connection.topics();
    archive = new Archive(connection);
    try {
      events = new EventLog(open(topics.events(), EVENTS_BYTES));
      rejections = new RejectionLog(open(topics.rejections(), REJECTIONS_BYTES));
      output = open(topics.logs(), OUTPUT_BYTES);
      outcomes = open(topics.outcomes(), OUTCOMES_BYTES);
      tailer = new Tailer(connection, tailed);
    } catch (RuntimeException e) {
      archive.close();
      throw e;
    }
  }

  private <T extends SpecificRecord> TopicLog<T> open(Topic<T> topic, long memoryBytes) {
    int partitions = survey.get(topic.name()).partitions();
    return new TopicLog<>(connection, topic, partitions, memoryBytes, archive, tailed);
  }

  EventLog events() {
    return events;
  }

  RejectionLog rejections() {
    return rejections;
  }

  OutputReader output(PoolView pool, TrackedJob job, OutputQuery query)
      throws InterruptedException {
    return new OutputReader(output, events, pool, job, query);
  }

  /** The record that an instance's last attempt, which has ended, left on the outcomes topic. */
  @Nullable JobOutcome outcomeOf(String pool, JobStatus job, TaskStatus task)
      throws InterruptedException {
    PartitionLog<JobOutcome> partition =
        outcomes.partition(Partitions.ofLogs(pool, job.getName(), outcomes.partitions()));
    long end = partition.writtenEnd();
    List<JobOutcome> found = new ArrayList<>();
    partition.scan(
        partition.offsetAt(task.getEndedMs(), end),
        end,
        Keys.outcome(pool, job.getName())::equals,
        entry -> {
          JobOutcome outcome = entry.value();
          boolean own =
              outcome.getJobId() == job.getJobId()
                  && outcome.getSubmittedMs() == job.getSubmittedMs()
                  && outcome.getEndedMs() >= task.getEndedMs();
          if (own
              && (outcome.getInstance() == null || outcome.getInstance() == task.getInstance())) {
            found.add(outcome);
          }
          return found.isEmpty();
        });
    return found.isEmpty() ? null : found.get(0);
  }

  @Override
  public void close() {
    tailer.close();
    archive.close();
    tailed.values().forEach(RecentRecords::retire);
  }
}
