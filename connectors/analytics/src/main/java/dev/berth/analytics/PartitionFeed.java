package dev.berth.analytics;

import dev.berth.avro.EventBatch;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.TopicReader;
import dev.berth.schemas.SetupException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One partition of the events topic, from a bookmark to its present end. It reads the bookmark's
 * last record again, because a log that was cut may have grown past the same offset since.
 */
final class PartitionFeed implements Listener<EventBatch>, AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  private final int partition;
  private final Bookmark start;
  private final Consumer<String> skipped;
  private final TopicReader<EventBatch> reader;
  private final Deque<Entry<EventBatch>> fetched = new ArrayDeque<>();
  private Bookmark.@Nullable Last last;
  private boolean lastWasDropped;
  private boolean restarted;
  private @Nullable String dropped;

  PartitionFeed(Connection connection, int partition, Bookmark start, Consumer<String> skipped) {
    this.partition = partition;
    this.start = start;
    this.skipped = skipped;
    this.last = start.last();
    long from = last == null ? start.nextOffset() : last.offset();
    this.reader =
        new TopicReader<>(
            connection,
            Reading.of(connection.topics().events())
                .partitions(count -> List.of(partition))
                .fromOffsets(Map.of(partition, from)),
            this);
  }

  /** Call it first. False if the partition is not as the bookmark left it. */
  boolean resume() {
    fill();
    if (restarted || last == null || lastWasDropped) {
      return !restarted;
    }
    Entry<EventBatch> first = fetched.poll();
    return first != null && last.equals(new Bookmark.Last(first.offset(), first.timestampMs()));
  }

  /** The next record, or null at the end. */
  @Nullable Entry<EventBatch> peek() {
    fill();
    if (restarted) {
      throw new SetupException("the events topic was cut while it was read; export again");
    }
    return fetched.peek();
  }

  Entry<EventBatch> take() {
    Entry<EventBatch> entry = fetched.remove();
    last = new Bookmark.Last(entry.offset(), entry.timestampMs());
    return entry;
  }

  private void fill() {
    while (fetched.isEmpty() && !reader.caughtUp() && !restarted) {
      reader.poll(POLL);
    }
  }

  int partition() {
    return partition;
  }

  Bookmark bookmark() {
    return new Bookmark(
        fetched.isEmpty()
            ? reader.positions().getOrDefault(partition, 0L)
            : fetched.getFirst().offset(),
        last);
  }

  /** Says what retention dropped after the bookmark, if anything. */
  @Nullable String dropped() {
    return dropped;
  }

  @Override
  public void onEntry(Entry<EventBatch> entry) {
    fetched.add(entry);
  }

  @Override
  public void onGap(String topic, int partition, long from, long to) {
    lastWasDropped = true;
    if (to > start.nextOffset()) {
      dropped =
          "%s-%s: retention dropped offsets %s to %s, which were never exported"
              .formatted(topic, partition, Math.max(from, start.nextOffset()), to - 1);
    }
  }

  @Override
  public void onUndecodable(String topic, int partition, long offset, String reason) {
    if (offset >= start.nextOffset()) {
      skipped.accept("%s-%s: skipped offset %s: %s".formatted(topic, partition, offset, reason));
    }
  }

  @Override
  public void onRestart() {
    restarted = true;
  }

  @Override
  public void close() {
    reader.close();
  }
}
