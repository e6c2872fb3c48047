package dev.berth.agent;

import dev.berth.avro.LogChunk;
import dev.berth.kafka.Connection;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the logs topic. Heartbeats have a producer of their own, and never queue behind output.
 */
final class LogProducer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogProducer.class);
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int WARN_EVERY_TRIES = 60;

  private final Topic<LogChunk> logs;
  private final ValueWriter<LogChunk> writer;
  private final Producer<String, byte[]> producer;

  /** Waits for as long as the registry and its copy are both away. */
  LogProducer(Connection connection) {
    this.logs = connection.topics().logs();
    this.writer = awaitSchema(connection, logs);
    this.producer = connection.producer(Map.of("linger.ms", 5, "batch.size", 128 << 10));
  }

  /** An agent that gave up would leave its node silent after the registry had come back. */
  private static ValueWriter<LogChunk> awaitSchema(Connection connection, Topic<LogChunk> logs) {
    for (int tries = 0; ; tries++) {
      try {
        return ValueWriter.register(connection.registry(), logs);
      } catch (UnreachableException e) {
        if (tries % WARN_EVERY_TRIES == 0) {
          LOG.warn("waiting for the schema registry: {}", e.getMessage());
        }
        LockSupport.parkNanos(RETRY.toNanos());
      }
    }
  }

  /** Completes once the broker has the chunk. It may block while Kafka is away. */
  CompletableFuture<?> send(LogChunk chunk) {
    CompletableFuture<RecordMetadata> delivered = new CompletableFuture<>();
    var unused =
        producer.send(
            new ProducerRecord<>(
                logs.name(), Keys.log(chunk.getPool(), chunk.getJob()), writer.write(chunk)),
            (metadata, failure) -> {
              if (failure == null) {
                delivered.complete(metadata);
              } else {
                delivered.completeExceptionally(failure);
              }
            });
    return delivered;
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(1));
  }
}
