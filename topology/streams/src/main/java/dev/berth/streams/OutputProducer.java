package dev.berth.streams;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Remembers each topic's partitions for one transaction, since Kafka Streams asks for them with
 * every record.
 */
final class OutputProducer extends KafkaProducer<byte[], byte[]> {
  private final Map<String, List<PartitionInfo>> partitions = new HashMap<>();

  OutputProducer(Map<String, Object> config) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public List<PartitionInfo> partitionsFor(String topic) {
    return partitions.computeIfAbsent(topic, super::partitionsFor);
  }

  @Override
  public void beginTransaction() {
    partitions.clear();
    super.beginTransaction();
  }
}
