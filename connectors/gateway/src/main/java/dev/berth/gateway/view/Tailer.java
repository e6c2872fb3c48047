package dev.berth.gateway.view;

import dev.berth.kafka.Connection;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the ends of some partitions in memory, on one thread. Unlike a {@code Follower} it decodes
 * nothing, since most output is never asked for, and it reports positions as well as records.
 */
final class Tailer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tailer.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final long RETRY_MS = 1_000;

  private final Connection connection;
  private final Map<TopicPartition, RecentRecords> partitions;
  private final Consumer<String, byte[]> consumer;
  private final CountDownLatch closed = new CountDownLatch(1);
  private boolean failing;

  Tailer(Connection connection, Map<TopicPartition, RecentRecords> partitions) {
    this.connection = connection;
    this.partitions = partitions;
    consumer = connection.consumer(Map.of("max.poll.records", 5_000));
    try {
      consumer.assign(partitions.keySet());
      moveToEnd(partitions.keySet());
    } catch (KafkaException e) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      throw connection.explain(e);
    }
    Daemons.thread("berth-tailer", this::run).start();
  }

  private void moveToEnd(Collection<TopicPartition> moved) {
    Map<TopicPartition, Long> ends = consumer.endOffsets(moved, TIMEOUT);
    partitions.forEach(
        (partition, recent) -> {
          Long end = ends.get(partition);
          if (end != null) {
            consumer.seek(partition, end);
            recent.restartAt(end);
          }
        });
  }

  private void run() {
    try {
      while (!closed.await(failing ? RETRY_MS : 0, TimeUnit.MILLISECONDS)) {
        try {
          poll();
          failing = false;
        } catch (WakeupException closing) {
          return;
        } catch (KafkaException e) {
          if (!failing) {
            LOG.warn("{}", connection.explain(e).getMessage());
          }
          failing = true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private void poll() {
    try {
      ConsumerRecords<String, byte[]> records = consumer.poll(POLL);
      partitions.forEach(
          (partition, recent) -> {
            var next = records.nextOffsets().get(partition);
            if (next != null) {
              recent.add(new RecordSpan(records.records(partition), next.offset()));
            }
          });
    } catch (OffsetOutOfRangeException e) {
      // Readers find what was missed in the topic, if it is still there.
      moveToEnd(e.partitions());
    }
  }

  @Override
  public void close() {
    closed.countDown();
    consumer.wakeup();
  }
}
