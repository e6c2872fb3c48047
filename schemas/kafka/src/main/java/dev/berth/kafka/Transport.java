package dev.berth.kafka;

import dev.berth.avro.Command;
import dev.berth.schemas.wire.Topics;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** All that a client or a node does with an installation's topics. Any thread may use it. */
public interface Transport extends AutoCloseable {
  /** A reading that goes on until it is closed. */
  interface Following extends AutoCloseable {
    /** Waits until the listener has caught up, or throws a {@link SetupException}. */
    void awaitCaughtUp(Duration timeout);

    @Override
    void close();
  }

  /** To Kafka, or to the installation in this process that the settings name. */
  static Transport open(Map<String, String> settings, @Nullable String producer) {
    return InProcess.transport(settings, producer)
        .orElseGet(() -> new KafkaTransport(Connection.of(settings), producer));
  }

  Topics topics();

  /** The application whose own topic its commands go to. */
  @Nullable String producer();

  /**
   * Sends a command without waiting for the scheduler. It may block while Kafka is away.
   *
   * @return the broker's time of the record, or a {@link SetupException}
   * @throws Refusal if the command cannot be sent at all
   */
  CompletableFuture<Long> send(Command command);

  <T extends SpecificRecord> Following follow(Reading<T> reading, Listener<T> listener);

  /**
   * Gives the records from a time on that are committed now, or throws a {@link SetupException}.
   */
  <T extends SpecificRecord> void read(Reading<T> reading, long sinceMs, Consumer<Entry<T>> taker);

  @Override
  void close();
}
