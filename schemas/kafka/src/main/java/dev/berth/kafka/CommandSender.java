package dev.berth.kafka;

import dev.berth.avro.Command;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Writes commands to their own topic and their pool's partition. Any thread may send. It touches a
 * topic and its subject only when a command needs them, so it asks for no more access than that.
 */
public final class CommandSender implements AutoCloseable {
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);

  private final Connection connection;
  private final @Nullable Topic<Command> own;
  private final Producer<String, byte[]> producer;
  private final Map<Topic<Command>, ValueWriter<Command>> writers = new ConcurrentHashMap<>();

  public CommandSender(Connection connection) {
    this(connection, Map.of());
  }

  /** A sender with its own producer settings, such as a shorter {@code delivery.timeout.ms}. */
  public CommandSender(Connection connection, Map<String, ?> tuning) {
    this(connection, tuning, null);
  }

  /** With a topic of its own, every command goes there and not to the shared topics. */
  CommandSender(Connection connection, Map<String, ?> tuning, @Nullable Topic<Command> own) {
    this.connection = connection;
    this.own = own;
    this.producer = connection.producer(tuning);
  }

  /**
   * Sends without waiting for the scheduler. The first command for a topic blocks while the
   * registry and the broker are asked about it.
   *
   * @return completes once the broker has the command, or fails with a {@link SetupException}
   * @throws Refusal if the command is too large or not of exactly one kind
   */
  public CompletableFuture<RecordMetadata> send(Command command) {
    return send(command, metadata -> metadata);
  }

  <R> CompletableFuture<R> send(Command command, Function<RecordMetadata, R> answer) {
    Topic<Command> shared =
        connection
            .topics()
            .topicFor(command)
            .orElseThrow(() -> Refusal.invalid("expected exactly one kind of command to be set"));
    Topic<Command> topic = own == null ? shared : own;
    CompletableFuture<R> delivered = new CompletableFuture<>();
    try {
      ProducerRecord<String, byte[]> record =
          new ProducerRecord<>(topic.name(), command.getPool(), encode(shared, command));
      var unused =
          producer.send(
              record,
              (metadata, failure) -> {
                if (failure == null) {
                  delivered.complete(answer.apply(metadata));
                } else {
                  delivered.completeExceptionally(connection.explain(failure));
                }
              });
    } catch (SetupException | KafkaException e) {
      delivered.completeExceptionally(connection.explain(e));
    }
    return delivered;
  }

  /**
   * The schema's id is the same under any subject, and schedulers keep a copy of the shared ones.
   */
  private byte[] encode(Topic<Command> topic, Command command) {
    byte[] value =
        writers
            .computeIfAbsent(topic, unused -> ValueWriter.register(connection.registry(), topic))
            .write(command);
    if (value.length > Limits.COMMAND_BYTES) {
      throw Refusal.limit(
          "a command may take 256 KiB, and this one takes %d bytes; move large values to a file"
              .formatted(value.length));
    }
    return value;
  }

  /** Blocks until everything sent so far has been delivered or has failed. */
  public void flush() {
    producer.flush();
  }

  @Override
  public void close() {
    producer.close(FLUSH_TIMEOUT);
  }
}
