package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads a topic from some time up to its present end, again and again with one consumer. */
final class TopicScanner<T extends SpecificRecord> implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Connection connection;
  private final String topic;
  private final RecordDecoder<T> decoder;
  private final KafkaConsumer<String, byte[]> consumer;
  private volatile boolean closed;

  TopicScanner(Connection connection, Topic<T> topic) {
    this.connection = connection;
    this.topic = topic.name();
    this.decoder = new RecordDecoder<>(topic, connection.registry());
    // The next scan would have to wait out a fetch at the topic's end.
    this.consumer =
        connection.consumer(
            Map.of("fetch.max.wait.ms", 1, "max.poll.records", 2000, "metadata.max.age.ms", 3000));
  }

  synchronized void scan(Reading<T> reading, long sinceMs, Consumer<Entry<T>> taker) {
    if (closed) {
      throw new SetupException("cannot read after closing");
    }
    try {
      Map<TopicPartition, Long> ends = seek(reading, sinceMs);
      long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey(), TIMEOUT) < end.getValue())) {
        if (System.nanoTime() - deadlineNs > 0) {
          throw new TimeoutException("could not read " + topic + " to its end");
        }
        for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(20))) {
          deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
          if (reading.keyFilter().test(HeldRecords.keyOf(record))) {
            deliver(record, taker);
          }
        }
      }
    } catch (OffsetOutOfRangeException e) {
      throw new UnreachableException(topic + " lost records while it was read", e);
    } catch (KafkaException e) {
      throw connection.explain(e);
    }
  }

  /** Returns where the partitions that have such records end. */
  private Map<TopicPartition, Long> seek(Reading<T> reading, long sinceMs) {
    int count = consumer.partitionsFor(topic, TIMEOUT).size();
    if (count == 0) {
      throw Failures.missingTopic(connection.bootstrap(), topic);
    }
    Map<TopicPartition, Long> times = new HashMap<>();
    reading
        .partitionsOfCount()
        .apply(count)
        .forEach(number -> times.put(new TopicPartition(topic, number), Math.max(0, sinceMs)));
    consumer.assign(times.keySet());
    Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(times.keySet(), TIMEOUT));
    consumer
        .offsetsForTimes(times, TIMEOUT)
        .forEach(
            (partition, first) ->
                consumer.seek(
                    partition, first == null ? ends.getOrDefault(partition, 0L) : first.offset()));
    return ends;
  }

  private void deliver(ConsumerRecord<String, byte[]> record, Consumer<Entry<T>> taker) {
    T value = record.value() == null ? null : decoder.valueOf(record);
    if (value != null || record.value() == null) {
      taker.accept(
          new Entry<>(
              HeldRecords.keyOf(record),
              value,
              record.partition(),
              record.offset(),
              record.timestamp()));
    }
  }

  @Override
  public void close() {
    closed = true;
    consumer.wakeup();
    synchronized (this) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
