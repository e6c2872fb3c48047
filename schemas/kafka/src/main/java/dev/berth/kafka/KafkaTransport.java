package dev.berth.kafka;

import dev.berth.avro.Command;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The transport of a real installation. */
public final class KafkaTransport implements Transport {
  private final Connection connection;
  private final @Nullable String producer;
  private final CommandSender sender;
  private final Map<Topic<?>, TopicScanner<?>> scanners = new HashMap<>();
  private boolean closed;

  /** Commands go to the application's own topic, or with none to the shared ones. */
  KafkaTransport(Connection connection, @Nullable String producer) {
    this(connection, producer, producer == null ? null : connection.topics().producer(producer));
  }

  private KafkaTransport(
      Connection connection, @Nullable String producer, @Nullable Topic<Command> own) {
    connection.checkListening();
    this.connection = connection;
    this.producer = producer;
    this.sender =
        new CommandSender(
            connection, Map.of("request.timeout.ms", 10_000, "batch.size", 128 << 10), own);
  }

  public static KafkaTransport shared(Connection connection) {
    return new KafkaTransport(connection, null, null);
  }

  public static KafkaTransport ofGateway(Connection connection) {
    return new KafkaTransport(connection, null, connection.topics().gateway());
  }

  @Override
  public Topics topics() {
    return connection.topics();
  }

  @Override
  public @Nullable String producer() {
    return producer;
  }

  @Override
  public CompletableFuture<Long> send(Command command) {
    return sender.send(command, RecordMetadata::timestamp);
  }

  @Override
  public <T extends SpecificRecord> Following follow(Reading<T> reading, Listener<T> listener) {
    return Follower.start(connection, reading, listener);
  }

  @Override
  public <T extends SpecificRecord> void read(
      Reading<T> reading, long sinceMs, Consumer<Entry<T>> taker) {
    scannerOf(reading.topic()).scan(reading, sinceMs, taker);
  }

  @SuppressWarnings("unchecked") // Each is kept under its own topic.
  private synchronized <T extends SpecificRecord> TopicScanner<T> scannerOf(Topic<T> topic) {
    if (closed) {
      throw new SetupException("cannot read after closing");
    }
    return (TopicScanner<T>)
        scanners.computeIfAbsent(topic, unused -> new TopicScanner<>(connection, topic));
  }

  @Override
  public synchronized void close() {
    closed = true;
    scanners.values().forEach(TopicScanner::close);
    sender.close();
  }
}
