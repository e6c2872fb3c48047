package dev.berth.gateway.view;

import dev.berth.gateway.fair.Turns;
import dev.berth.kafka.Connection;
import dev.berth.schemas.UnreachableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads any part of a topic on demand. A few consumers serve all requests, each for one fetch at a
 * time, so that a slow reader never holds one and many readers cost no more memory than few.
 */
final class Archive implements AutoCloseable {
  private static final int CONSUMERS = 4;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(50);
  // A seek has to sit out the fetch that the consumer began for its last position.
  private static final Map<String, Object> TUNING =
      Map.of("fetch.max.wait.ms", 5, "max.poll.records", 20_000);

  private final Connection connection;
  private final Admin admin;
  private final Turns callers = new Turns(CONSUMERS);
  private final Semaphore turns = new Semaphore(CONSUMERS, true);
  private final Queue<Consumer<String, byte[]>> idle = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  Archive(Connection connection) {
    this.connection = connection;
    this.admin = connection.admin();
  }

  /** Negative if no record is as new as a time that was asked for. */
  long offset(TopicPartition partition, OffsetSpec which) throws InterruptedException {
    return offset(partition, which, IsolationLevel.READ_COMMITTED);
  }

  long offset(TopicPartition partition, OffsetSpec which, IsolationLevel level)
      throws InterruptedException {
    ListOffsetsOptions options = new ListOffsetsOptions(level).timeoutMs((int) TIMEOUT.toMillis());
    try {
      return admin
          .listOffsets(Map.of(partition, which), options)
          .partitionResult(partition)
          .get()
          .offset();
    } catch (ExecutionException e) {
      throw connection.explain(e);
    }
  }

  /** Some records from an offset that is known to be before the partition's end. */
  RecordSpan read(TopicPartition partition, long offset) throws InterruptedException {
    // However many readers a caller has, only a few of them queue ahead of another caller's.
    Runnable endTurn = callers.await(TIMEOUT);
    if (endTurn == null) {
      throw tooSlow(partition);
    }
    try {
      return readInTurn(partition, offset);
    } finally {
      endTurn.run();
    }
  }

  private RecordSpan readInTurn(TopicPartition partition, long offset) throws InterruptedException {
    if (!turns.tryAcquire(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
      throw tooSlow(partition);
    }
    Consumer<String, byte[]> consumer = idle.poll();
    try {
      consumer = consumer == null ? connection.consumer(TUNING) : consumer;
      return fetch(consumer, partition, offset);
    } catch (OffsetOutOfRangeException droppedByRetention) {
      return new RecordSpan(
          List.of(), Math.max(offset + 1, offset(partition, OffsetSpec.earliest())));
    } catch (KafkaException e) {
      throw connection.explain(e);
    } finally {
      if (consumer != null) {
        idle.add(consumer);
      }
      turns.release();
      if (closed) {
        closeIdle();
      }
    }
  }

  private static RecordSpan fetch(
      Consumer<String, byte[]> consumer, TopicPartition partition, long offset) {
    if (!consumer.assignment().contains(partition)) {
      consumer.assign(Set.of(partition));
    }
    consumer.seek(partition, offset);
    long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
    while (System.nanoTime() - deadlineNs < 0) {
      List<ConsumerRecord<String, byte[]>> records = consumer.poll(POLL).records(partition);
      long next = consumer.position(partition, TIMEOUT);
      if (next > offset) {
        return new RecordSpan(records, next);
      }
    }
    throw tooSlow(partition);
  }

  private static UnreachableException tooSlow(TopicPartition partition) {
    return new UnreachableException(
        "could not read " + partition.topic() + " in time; check Kafka, and try again", null);
  }

  private void closeIdle() {
    for (var consumer = idle.poll(); consumer != null; consumer = idle.poll()) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  @Override
  public void close() {
    closed = true;
    admin.close(Duration.ZERO);
    closeIdle();
  }
}
