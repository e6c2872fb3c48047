package dev.berth.streams;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Finds where partitions end, and reads the committed records between two offsets of each. */
final class TopicRanges implements AutoCloseable {
  /** Longer than a dead scheduler's transaction stays open. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration LOOK_EVERY = Duration.ofMillis(5);

  /** The committed ends of some partitions, and those in which an older transaction is open. */
  record Ends(Map<TopicPartition, Long> offsets, List<TopicPartition> heldUp) {}

  private final Admin admin;
  private final KafkaConsumer<String, byte[]> consumer;

  TopicRanges(Connection connection, Admin admin) {
    this.admin = admin;
    this.consumer = connection.consumer(Map.of("fetch.max.wait.ms", 10, "max.poll.records", 5_000));
  }

  static List<TopicPartition> partitions(Admin admin, Collection<String> topics) {
    return Futures.join(admin.describeTopics(topics).allTopicNames()).values().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .map(each -> new TopicPartition(topic.name(), each.partition())))
        .toList();
  }

  /** Where the writing has come to, open transactions included. */
  static Map<TopicPartition, Long> written(Admin admin, Collection<TopicPartition> partitions) {
    return offsets(admin, partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** Each is the end of a transaction, if the partition has one writer. */
  Map<TopicPartition, Long> committed(Collection<TopicPartition> partitions) {
    return offsets(admin, partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
  }

  /** The first offset with this time or a later one, or -1. */
  long offsetAt(TopicPartition partition, long timeMs) {
    return offsets(
            admin,
            List.of(partition),
            OffsetSpec.forTimestamp(timeMs),
            IsolationLevel.READ_UNCOMMITTED)
        .getOrDefault(partition, -1L);
  }

  private static Map<TopicPartition, Long> offsets(
      Admin admin, Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel level) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Futures.join(admin.listOffsets(asked, new ListOffsetsOptions(level)).all())
        .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
    return offsets;
  }

  /**
   * Ends that take in every transaction that was committed before this call. A commit reaches its
   * partitions one by one, so this waits for those that are open to end.
   */
  Ends settled(Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> written = written(admin, partitions);
    long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      Map<TopicPartition, Long> ends = committed(partitions);
      List<TopicPartition> heldUp =
          partitions.stream()
              .filter(each -> ends.getOrDefault(each, 0L) < written.getOrDefault(each, 0L))
              .toList();
      if (heldUp.isEmpty() || System.nanoTime() - deadlineNs > 0) {
        return new Ends(ends, heldUp);
      }
      LockSupport.parkNanos(LOOK_EVERY.toNanos());
    }
  }

  static String describeHeldUp(TopicPartition partition) {
    return "a transaction has been open on %s for %d s".formatted(partition, PATIENCE.toSeconds());
  }

  /**
   * Reads one topic, from the beginning where {@code from} has no offset. Partitions are merged by
   * time, since a key moves to another when its topic is given more.
   */
  void read(
      String topic,
      Map<TopicPartition, Long> from,
      Map<TopicPartition, Long> to,
      Consumer<ConsumerRecord<String, byte[]>> taker) {
    List<Range> ranges = new ArrayList<>();
    to.forEach(
        (partition, end) -> {
          if (partition.topic().equals(topic) && from.getOrDefault(partition, 0L) < end) {
            ranges.add(new Range(partition, end, new ArrayDeque<>()));
          }
        });
    consumer.assign(ranges.stream().map(Range::partition).toList());
    consumer.pause(consumer.assignment());
    ranges.forEach(
        range -> consumer.seek(range.partition(), from.getOrDefault(range.partition(), 0L)));
    Queue<Range> heads =
        new PriorityQueue<>(
            Comparator.comparingLong(range -> range.fetched().element().timestamp()));
    ranges.stream().filter(this::fill).forEach(heads::add);
    for (Range range = heads.poll(); range != null; range = heads.poll()) {
      taker.accept(range.fetched().remove());
      if (!range.fetched().isEmpty() || fill(range)) {
        heads.add(range);
      }
    }
  }

  private record Range(
      TopicPartition partition, long end, Queue<ConsumerRecord<String, byte[]>> fetched) {}

  /** Returns false at the end of the range. */
  private boolean fill(Range range) {
    TopicPartition partition = range.partition();
    consumer.resume(List.of(partition));
    long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
    while (range.fetched().isEmpty() && consumer.position(partition) < range.end()) {
      long position = consumer.position(partition);
      try {
        consumer.poll(POLL).records(partition).stream()
            .filter(record -> record.offset() < range.end())
            .forEach(range.fetched()::add);
      } catch (OffsetOutOfRangeException e) {
        e.offsetOutOfRangePartitions().forEach(this::skipDropped);
      }
      if (consumer.position(partition) > position) {
        deadlineNs = System.nanoTime() + PATIENCE.toNanos();
      } else if (System.nanoTime() - deadlineNs > 0) {
        throw new UnreachableException("cannot read " + partition + "; check Kafka", null);
      }
    }
    consumer.pause(List.of(partition));
    return !range.fetched().isEmpty();
  }

  /** What retention has dropped is no longer part of the installation. */
  private void skipDropped(TopicPartition partition, long offset) {
    long beginning = consumer.beginningOffsets(List.of(partition)).getOrDefault(partition, 0L);
    if (beginning <= offset) {
      throw new SetupException(partition + " was cut or made again while it was read; try again");
    }
    consumer.seek(partition, beginning);
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
