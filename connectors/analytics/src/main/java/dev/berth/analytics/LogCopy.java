package dev.berth.analytics;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Futures;
import dev.berth.schemas.SetupException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Copies what the events topic has gained since an export's bookmarks into its tables. If the log
 * is not the one that they were taken from, it is read from its start, and {@link PoolHistory}
 * passes over what the export has. Partitions are merged by time, since a pool moves to another
 * when the topic is given more.
 */
final class LogCopy implements AutoCloseable {
  private static final int MAX_SKIP_WARNINGS = 10;

  private record Head(PartitionFeed feed, long timestampMs, long sequence) {}

  private final Connection connection;
  private final Path target;
  private final Tables tables;
  private final Consumer<Event> edit;
  private final List<PartitionFeed> feeds = new ArrayList<>();
  private final Queue<Head> heads =
      new PriorityQueue<>(
          Comparator.comparingLong(Head::timestampMs).thenComparingLong(Head::sequence));
  private final Map<String, PoolHistory> pools = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> skipWarnings = new ArrayList<>();

  /** Where no dropped offsets need be told of, since an event has shown what is missing. */
  private final Set<PartitionFeed> explained = new HashSet<>();

  private boolean otherLog;
  private boolean rereading;
  private long events;
  private long skippedRecords;

  LogCopy(Connection connection, Database database, Path target, Consumer<Event> edit)
      throws SQLException {
    this.edit = edit;
    this.connection = connection;
    this.target = target;
    this.tables = new Tables(database);
  }

  /** Reads to the topic's present end, and returns how many new events that was. */
  long run(int eventsPerCommit, Runnable afterCommit) throws SQLException {
    long startMs = System.currentTimeMillis();
    TopicDescription topic = describe();
    Tables.Source source = new Tables.Source(topic.name(), topic.topicId().toString());
    open(source, topic.partitions().size());
    feeds.forEach(this::lineUp);
    for (Head head = heads.poll(); head != null; head = heads.poll()) {
      take(head.feed());
      lineUp(head.feed());
      if (tables.uncommittedEvents() >= eventsPerCommit) {
        // A second reading that is cut short begins again, or it would lose its place in the eras.
        if (!rereading) {
          tables.bookmark(source, bookmarks());
        }
        tables.commit();
        afterCommit.run();
      }
    }
    tables.bookmark(source, bookmarks());
    tables.caughtUp(startMs);
    tables.commit();
    return events;
  }

  private void open(Tables.Source source, int partitions) throws SQLException {
    Tables.Source before = tables.source();
    if (before.topic() != null && !before.topic().equals(source.topic())) {
      throw new SetupException(
          "%s was exported from another log, %s, than today's %s; export to a new place"
              .formatted(target, before.topic(), source.topic()));
    }
    Map<Integer, Bookmark> bookmarks = tables.bookmarks();
    boolean begun = before.topicId() != null;
    otherLog =
        (begun && !Objects.equals(before.topicId(), source.topicId()))
            || bookmarks.entrySet().stream()
                .anyMatch(mark -> mark.getKey() >= partitions && mark.getValue().nextOffset() > 0)
            || !openFeeds(partitions, bookmarks);
    // Format 1 kept neither the topic's name nor anything to check the log by.
    rereading = otherLog || (begun && before.topic() == null);
    if (rereading) {
      close();
      skipWarnings.clear();
      skippedRecords = 0;
      openFeeds(partitions, Map.of());
    }
    if (otherLog) {
      warnings.add(
          "%s has been cut, restored or made again since the last export, and was read from its start"
              .formatted(source.topic()));
    }
    if (!begun) {
      explained.addAll(feeds);
    }
  }

  private boolean openFeeds(int partitions, Map<Integer, Bookmark> bookmarks) {
    for (int partition = 0; partition < partitions; partition++) {
      Bookmark start = bookmarks.getOrDefault(partition, Bookmark.START);
      PartitionFeed feed = new PartitionFeed(connection, partition, start, this::skipped);
      feeds.add(feed);
      if (!feed.resume()) {
        return false;
      }
    }
    return true;
  }

  private void lineUp(PartitionFeed feed) {
    Entry<EventBatch> next = feed.peek();
    if (next != null) {
      List<Event> batch = eventsOf(next);
      heads.add(
          new Head(feed, next.timestampMs(), batch.isEmpty() ? 0 : batch.get(0).getSequence()));
    }
  }

  private static List<Event> eventsOf(Entry<EventBatch> entry) {
    return entry.value() == null ? List.of() : entry.value().getEvents();
  }

  private void take(PartitionFeed feed) throws SQLException {
    EventBatch batch = feed.take().value();
    if (batch == null) {
      return;
    }
    PoolHistory pool = pools.get(batch.getPool());
    if (pool == null) {
      pool = new PoolHistory(batch.getPool(), tables, !rereading, warnings::add);
      pools.put(batch.getPool(), pool);
    }
    int warned = warnings.size();
    for (Event event : batch.getEvents()) {
      edit.accept(event);
      events += pool.take(event, feed.dropped() != null, otherLog) ? 1 : 0;
    }
    if (warnings.size() > warned) {
      explained.add(feed);
    }
  }

  /** The new ones so far. */
  long events() {
    return events;
  }

  Map<Integer, Bookmark> bookmarks() {
    return feeds.stream()
        .collect(Collectors.toMap(PartitionFeed::partition, PartitionFeed::bookmark));
  }

  private void skipped(String warning) {
    if (++skippedRecords <= MAX_SKIP_WARNINGS) {
      skipWarnings.add(warning);
    }
  }

  List<String> warnings() {
    List<String> all = new ArrayList<>(warnings);
    all.addAll(skipWarnings);
    for (PartitionFeed feed : feeds) {
      String dropped = feed.dropped();
      if (dropped != null && !rereading && !explained.contains(feed)) {
        all.add(dropped);
      }
    }
    if (skippedRecords > MAX_SKIP_WARNINGS) {
      all.add("skipped " + skippedRecords + " records in all");
    }
    return all;
  }

  /** Whether the log is not the one that the last run read. */
  boolean foundOtherLog() {
    return otherLog;
  }

  /** The warnings that the tables do not hold. */
  List<String> unreadable() {
    return List.copyOf(skipWarnings);
  }

  private TopicDescription describe() {
    try (Admin admin = connection.admin()) {
      return describe(connection, admin);
    }
  }

  static TopicDescription describe(Connection connection, Admin admin) {
    String topic = connection.topics().events().name();
    try {
      return Futures.join(admin.describeTopics(List.of(topic)).allTopicNames())
          .values()
          .iterator()
          .next();
    } catch (UnknownTopicOrPartitionException e) {
      throw new SetupException(
          "Kafka at %s has no topic %s; start `berth server`, which creates it, or check the prefix"
              .formatted(connection.bootstrap(), topic),
          e);
    } catch (KafkaException e) {
      throw connection.explain(e);
    }
  }

  @Override
  public void close() {
    feeds.forEach(PartitionFeed::close);
    feeds.clear();
  }
}
