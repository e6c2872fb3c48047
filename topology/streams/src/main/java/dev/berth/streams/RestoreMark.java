package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.schemas.SetupException;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * The topic that tells a whole restore from part of one. It is made before anything else, and gets
 * its one record after everything else. Only its end offset is looked at, which retention leaves.
 */
record RestoreMark(Connection connection, Admin admin) {
  private static final int REPLICAS = 3;

  private String topic() {
    return connection.topics().restoreMark();
  }

  /** Throws a {@link SetupException} if a restore has begun here and has not ended. */
  void refuseUnfinished() {
    if (Futures.join(admin.listTopics().names()).contains(topic())
        && TopicRanges.written(admin, List.of(new TopicPartition(topic(), 0))).containsValue(0L)) {
      throw unfinished();
    }
  }

  private SetupException unfinished() {
    return new SetupException(
        ("a restore into %s.* is under way or was interrupted; let it end, or else delete those topics"
                + " (in `berth dev`, the data directory) and restore again")
            .formatted(connection.topics().prefix()));
  }

  /** Of two restores at once, only one gets past this. */
  void begin(int replication) {
    int replicas =
        replication > 0
            ? Math.min(replication, Short.MAX_VALUE)
            : Math.min(REPLICAS, Futures.join(admin.describeCluster().nodes()).size());
    try {
      Futures.join(admin.createTopics(List.of(new NewTopic(topic(), 1, (short) replicas))).all());
    } catch (TopicExistsException e) {
      throw unfinished();
    }
  }

  /** Call once Kafka has acknowledged all the rest. */
  void finish(Producer<String, byte[]> producer, Instant taken) {
    Futures.join(
        producer.send(new ProducerRecord<>(topic(), 0, "taken", taken.toString().getBytes(UTF_8))));
  }
}
