package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/** A topic's id, which is new when it is made again, and its number of partitions. */
record TopicShape(Uuid id, int partitions) {
  /** Asks for it, which a consumer cannot. The right to read a topic includes this. */
  static final class Probe implements AutoCloseable {
    private static final int TIMEOUT_MS = 10_000;

    private final Connection connection;
    private final String topic;
    private @Nullable Admin admin;
    private volatile @Nullable Future<?> pending;

    Probe(Connection connection, String topic) {
      this.connection = connection;
      this.topic = topic;
    }

    /** Empty if there is no such topic. */
    Optional<TopicShape> ask() {
      admin = admin == null ? connection.readersAdmin() : admin;
      var answer =
          admin
              .describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS))
              .allTopicNames();
      pending = answer;
      try {
        TopicDescription found = Failures.await(connection, answer).values().iterator().next();
        return Optional.of(new TopicShape(found.topicId(), found.partitions().size()));
      } catch (CancellationException e) {
        throw new WakeupException();
      } catch (SetupException e) {
        if (e.getCause() instanceof UnknownTopicOrPartitionException) {
          return Optional.empty();
        }
        throw e;
      }
    }

    /** Only this may be called from another thread. */
    void wakeUp() {
      Future<?> answer = pending;
      if (answer != null) {
        answer.cancel(false);
      }
    }

    @Override
    public void close() {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
  }
}
