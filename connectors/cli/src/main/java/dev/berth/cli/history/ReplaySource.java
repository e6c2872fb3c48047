package dev.berth.cli.history;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.Status;
import dev.berth.cli.terminal.Say;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.TopicReader;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Keys;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What a replay reads from Kafka. */
final class ReplaySource {
  private static final Duration POLL = Duration.ofMillis(200);

  /** The pool's events in one partition. */
  private final class Feed implements Listener<EventBatch> {
    private final Deque<Entry<EventBatch>> fetched = new ArrayDeque<>();
    private final TopicReader<EventBatch> reader;

    Feed(int partition) {
      Reading<EventBatch> reading =
          Reading.of(connection.topics().events())
              .keys(pool::equals)
              .partitions(
                  count -> {
                    partitions = count;
                    return List.of(partition);
                  });
      reader = new TopicReader<>(connection, reading, this);
    }

    boolean hasMore() {
      while (fetched.isEmpty() && !reader.caughtUp()) {
        reader.poll(POLL);
        SetupException trouble = reader.trouble();
        if (trouble != null) {
          throw trouble;
        }
      }
      return !fetched.isEmpty();
    }

    @Override
    public void onEntry(Entry<EventBatch> entry) {
      fetched.add(entry);
    }

    /** The events' own numbers show what is missing. */
    @Override
    public void onGap(String topic, int partition, long from, long to) {}

    @Override
    public void onRestart() {
      throw new SetupException("the events topic changed while it was read; replay again");
    }
  }

  private final Connection connection;
  private final String pool;
  private int partitions = 1;

  ReplaySource(Connection connection, String pool) {
    this.connection = connection;
    this.pool = pool;
  }

  /** Merges the partitions by time, since a pool moves to another when the topic is given more. */
  void readEvents(Consumer<Event> events) {
    List<Feed> feeds = new ArrayList<>();
    PriorityQueue<Feed> earliest =
        new PriorityQueue<>(Comparator.comparingLong(feed -> feed.fetched.element().timestampMs()));
    try {
      for (int partition = 0; partition < partitions; partition++) {
        Feed feed = new Feed(partition);
        feeds.add(feed);
        if (feed.hasMore()) {
          earliest.add(feed);
        }
      }
      for (Feed feed = earliest.poll(); feed != null; feed = earliest.poll()) {
        EventBatch batch = feed.fetched.remove().value();
        if (batch != null) {
          batch.getEvents().forEach(events);
        }
        if (feed.hasMore()) {
          earliest.add(feed);
        }
      }
    } finally {
      feeds.forEach(feed -> feed.reader.close());
    }
  }

  /** None if they cannot be read: an analyst may have the right to the events topic alone. */
  List<NodeStatus> presentNodes() {
    Map<String, NodeStatus> nodes = new TreeMap<>();
    String prefix = Keys.nodeStatus(pool, "");
    Reading<Status> reading =
        Reading.of(connection.topics().status())
            .partitionOfPool(pool)
            .keys(key -> key.startsWith(prefix));
    Listener<Status> listener =
        entry ->
            nodes.compute(
                entry.key(),
                (key, before) -> entry.value() == null ? null : entry.value().getNode());
    try (TopicReader<Status> reader = new TopicReader<>(connection, reading, listener)) {
      reader.readToEnd();
      return List.copyOf(nodes.values());
    } catch (SetupException e) {
      Say.warning("cannot read the pool's present nodes: " + e.getMessage());
      return List.of();
    }
  }
}
