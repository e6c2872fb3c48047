package dev.berth.gateway.view;

import dev.berth.kafka.Connection;
import dev.berth.kafka.RecordDecoder;
import dev.berth.schemas.wire.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.TopicPartition;

/** The partitions of one topic, which share its allowance of memory. */
final class TopicLog<T extends SpecificRecord> {
  private final List<PartitionLog<T>> partitions = new ArrayList<>();

  /** Adds its partitions to {@code tailed}, for a {@link Tailer} to fill. */
  TopicLog(
      Connection connection,
      Topic<T> topic,
      int partitionCount,
      long memoryBytes,
      Archive archive,
      Map<TopicPartition, RecentRecords> tailed) {
    RecordDecoder<T> decoder = new RecordDecoder<>(topic, connection.registry());
    for (int number = 0; number < partitionCount; number++) {
      TopicPartition partition = new TopicPartition(topic.name(), number);
      RecentRecords recent = new RecentRecords(memoryBytes / partitionCount);
      tailed.put(partition, recent);
      partitions.add(new PartitionLog<>(partition, recent, archive, decoder::valueOf));
    }
  }

  int partitions() {
    return partitions.size();
  }

  PartitionLog<T> partition(int number) {
    return partitions.get(number);
  }
}
