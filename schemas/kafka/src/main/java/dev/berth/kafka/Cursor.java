package dev.berth.kafka;

import dev.berth.kafka.Reading.Start;
import dev.berth.schemas.UnreachableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A consumer on the partitions of one {@link Reading}, with offsets by partition number. */
final class Cursor implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Connection connection;
  private final Reading<?> reading;
  private final String topic;
  private final TopicShape.Probe probe;
  private List<TopicPartition> partitions = List.of();
  private @Nullable TopicShape shape;

  /** Made on first use, because making it fails while the broker's name does not resolve. */
  private volatile @Nullable Consumer<String, byte[]> consumer;

  Cursor(Connection connection, Reading<?> reading) {
    this.connection = connection;
    this.reading = reading;
    this.topic = reading.topic().name();
    this.probe = new TopicShape.Probe(connection, topic);
  }

  /** Takes the partitions and moves to where reading starts, which it returns. */
  Map<Integer, Long> start() {
    connection.checkListening();
    take(probe.ask().orElseThrow(() -> Failures.missingTopic(connection.bootstrap(), topic)));
    Map<Integer, Long> offsets = reading.start() instanceof Start.Offsets ? beginnings() : ends();
    if (reading.start() instanceof Start.Offsets given) {
      offsets.replaceAll(given.byPartition()::getOrDefault);
    }
    seek(offsets);
    return offsets;
  }

  /** The topic as it was when the partitions were chosen. */
  TopicShape shape() {
    return Objects.requireNonNull(shape);
  }

  /** The topic as it is now. */
  TopicShape askShape() {
    return probe
        .ask()
        .orElseThrow(
            () ->
                new UnreachableException(
                    "the topic %s has been deleted; reading goes on once `berth server` has made it again"
                        .formatted(topic),
                    null));
  }

  /** Chooses the partitions anew, with a consumer that knows nothing of an earlier topic. */
  void take(TopicShape now) {
    closeConsumer();
    partitions = chosenOf(now);
    consumer().assign(partitions);
    shape = now;
  }

  /** Adds the partitions that are chosen now, at their beginnings, which it returns. */
  Map<Integer, Long> widen(TopicShape now) {
    List<TopicPartition> added =
        chosenOf(now).stream().filter(partition -> !partitions.contains(partition)).toList();
    Map<Integer, Long> beginnings = byNumber(consumer().beginningOffsets(added, TIMEOUT));
    partitions = Stream.concat(partitions.stream(), added.stream()).toList();
    consumer().assign(partitions);
    seek(beginnings);
    shape = now;
    return beginnings;
  }

  private List<TopicPartition> chosenOf(TopicShape now) {
    return reading.partitionsOfCount().apply(now.partitions()).stream()
        .map(partition -> new TopicPartition(topic, partition))
        .toList();
  }

  Map<Integer, Long> beginnings() {
    return byNumber(consumer().beginningOffsets(partitions, TIMEOUT));
  }

  /** Where the committed records end. */
  Map<Integer, Long> ends() {
    return byNumber(consumer().endOffsets(partitions, TIMEOUT));
  }

  /** Leaves out a partition whose position is being checked with a new leader. */
  Map<Integer, Long> positions() {
    Map<Integer, Long> positions = new HashMap<>();
    for (TopicPartition partition : partitions) {
      try {
        positions.put(partition.partition(), consumer().position(partition, Duration.ZERO));
      } catch (TimeoutException e) {
        // It has not moved since it was last known.
      }
    }
    return positions;
  }

  void seek(Map<Integer, Long> offsets) {
    offsets.forEach(
        (partition, offset) -> consumer().seek(new TopicPartition(topic, partition), offset));
  }

  ConsumerRecords<String, byte[]> poll(Duration timeout) {
    return consumer().poll(timeout);
  }

  void wakeUp() {
    probe.wakeUp();
    Consumer<String, byte[]> open = consumer;
    if (open != null) {
      open.wakeup();
    }
  }

  private Consumer<String, byte[]> consumer() {
    Consumer<String, byte[]> open = consumer;
    if (open == null) {
      open = connection.consumer(Map.of("max.poll.records", 2000));
      consumer = open;
    }
    return open;
  }

  private static Map<Integer, Long> byNumber(Map<TopicPartition, Long> offsets) {
    Map<Integer, Long> byNumber = new HashMap<>();
    offsets.forEach((partition, offset) -> byNumber.put(partition.partition(), offset));
    return byNumber;
  }

  @Override
  public void close() {
    closeConsumer();
    probe.close();
  }

  private void closeConsumer() {
    Consumer<String, byte[]> open = consumer;
    consumer = null;
    if (open != null) {
      open.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
