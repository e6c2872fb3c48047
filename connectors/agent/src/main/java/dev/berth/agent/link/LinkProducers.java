package dev.berth.agent.link;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.LogChunk;
import dev.berth.kafka.CommandSender;
import dev.berth.kafka.Connection;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node writes. Heartbeats have a producer of their own, and never queue behind output. */
final class LinkProducers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LinkProducers.class);
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int WARN_EVERY_TRIES = 60;

  private final ExecutorService heartbeatThread =
      Executors.newSingleThreadExecutor(Daemons.named("berth-agent-heartbeats"));
  private final String pool;
  private final Topic<LogChunk> logs;
  private final ValueWriter<LogChunk> logWriter;
  private final CommandSender commands;
  private final Producer<String, byte[]> logProducer;

  LinkProducers(Connection connection, String pool) {
    this.pool = pool;
    this.logs = connection.topics().logs();
    this.logWriter = awaitSchema(connection, logs);
    this.commands = new CommandSender(connection, Map.of("request.timeout.ms", 10_000));
    this.logProducer = connection.producer(Map.of("linger.ms", 5, "batch.size", 128 << 10));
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

  /** Never blocks. Gives the broker's time of the record. */
  CompletableFuture<Long> sendHeartbeat(Heartbeat heartbeat) {
    Command command = Command.newBuilder().setPool(pool).setHeartbeat(heartbeat).build();
    return CompletableFuture.completedFuture(command)
        .thenComposeAsync(commands::send, heartbeatThread)
        .thenApply(RecordMetadata::timestamp);
  }

  /** May block while Kafka is away. */
  CompletableFuture<?> sendLog(LogChunk chunk) {
    CompletableFuture<RecordMetadata> delivered = new CompletableFuture<>();
    var unused =
        logProducer.send(
            new ProducerRecord<>(
                logs.name(), Keys.log(pool, chunk.getJob()), logWriter.write(chunk)),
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
    heartbeatThread.shutdownNow();
    commands.close();
    logProducer.close(Duration.ofSeconds(1));
  }
}
