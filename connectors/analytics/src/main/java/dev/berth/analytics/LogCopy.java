package dev.berth.analytics;

import dev.berth.avro.EventBatch;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.TopicReader;
import dev.berth.schemas.SetupException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** Copies what the events topic has gained since an export's offsets into its tables. */
final class LogCopy implements Listener<EventBatch> {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int MAX_SKIP_WARNINGS = 10;

  private final Connection connection;
  private final Database database;
  private final Path target;
  private final Tables tables;
  private final List<String> warnings = new ArrayList<>();

  /** By partition. Each gives way to an exact warning if a later event shows what is missing. */
  private final Map<Integer, String> droppedOffsets = new TreeMap<>();

  private long events;
  private long skippedRecords;

  LogCopy(Connection connection, Database database, Path target) throws SQLException {
    this.connection = connection;
    this.database = database;
    this.target = target;
    this.tables = new Tables(database);
  }

  /** Reads to the topic's present end, and returns how many events that was. */
  long run(int eventsPerCommit, Runnable afterCommit) throws SQLException {
    long startMs = System.currentTimeMillis();
    Reading<EventBatch> reading =
        Reading.of(connection.topics().events()).fromOffsets(tables.offsets());
    try (TopicReader<EventBatch> reader = new TopicReader<>(connection, reading, this)) {
      reader.poll(POLL);
      claimTopic();
      while (!reader.caughtUp()) {
        if (tables.stagedEvents() >= eventsPerCommit) {
          tables.commit(reader.positions(), null);
          afterCommit.run();
        }
        reader.poll(POLL);
      }
      tables.commit(reader.positions(), startMs);
    }
    return events;
  }

  List<String> warnings() {
    List<String> all = new ArrayList<>(warnings);
    all.addAll(droppedOffsets.values());
    if (skippedRecords > MAX_SKIP_WARNINGS) {
      all.add("skipped " + skippedRecords + " records in all");
    }
    return all;
  }

  @Override
  public void onEntry(Entry<EventBatch> entry) {
    EventBatch batch = entry.value();
    if (batch == null) {
      return;
    }
    try {
      for (Gap gap : tables.stage(batch)) {
        warnings.add(gap.warning());
        droppedOffsets.remove(entry.partition());
      }
    } catch (SQLException e) {
      throw Database.explain(target, e);
    }
    events += batch.getEvents().size();
  }

  @Override
  public void onGap(String topic, int partition, long from, long to) {
    droppedOffsets.put(
        partition,
        "%s-%s: retention dropped offsets %s to %s, which were never exported"
            .formatted(topic, partition, from, to - 1));
  }

  @Override
  public void onUndecodable(String topic, int partition, long offset, String reason) {
    if (++skippedRecords <= MAX_SKIP_WARNINGS) {
      warnings.add("%s-%s: skipped offset %s: %s".formatted(topic, partition, offset, reason));
    }
  }

  @Override
  public void onRestart() {
    throw anotherLog();
  }

  /** Offsets and ids mean nothing in another topic, even one of the same name. */
  private void claimTopic() throws SQLException {
    String id = topicId();
    database.update("UPDATE export_info SET topic_id = ? WHERE topic_id IS NULL", id);
    if (database.number("SELECT count(*) FROM export_info WHERE topic_id = ?", id) == 0) {
      throw anotherLog();
    }
  }

  private String topicId() {
    String topic = connection.topics().events().name();
    try (Admin admin = connection.admin()) {
      return Futures.join(admin.describeTopics(List.of(topic)).allTopicNames())
          .values()
          .iterator()
          .next()
          .topicId()
          .toString();
    } catch (KafkaException e) {
      throw connection.explain(e);
    }
  }

  private SetupException anotherLog() {
    return new SetupException(
        "%s was exported from another log than today's %s at %s; export to a new place"
            .formatted(target, connection.topics().events(), connection.bootstrap()));
  }
}
