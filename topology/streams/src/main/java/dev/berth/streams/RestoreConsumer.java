package dev.berth.streams;

import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Keeps Kafka Streams from wiping a copy that is ahead of its changelog, and may be the only one.
 *
 * <p>Streams polls once before it takes such a copy as restored, and wipes it if Kafka's objection
 * to the offset comes within that poll. So the first objection is dropped, and {@link StateTrust}
 * judges the copy. A standby, or a copy that is behind the log's start, polls again and is wiped.
 */
final class RestoreConsumer extends KafkaConsumer<byte[], byte[]> {
  private final Set<TopicPartition> objectedTo = new HashSet<>();

  RestoreConsumer(Map<String, Object> config) {
    super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public void seek(TopicPartition changelog, long offset) {
    objectedTo.remove(changelog);
    super.seek(changelog, offset);
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    try {
      return super.poll(timeout);
    } catch (OffsetOutOfRangeException e) {
      if (!objectedTo.addAll(e.partitions())) {
        throw e;
      }
      return ConsumerRecords.empty();
    }
  }
}
