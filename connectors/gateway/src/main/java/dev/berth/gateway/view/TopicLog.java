package dev.berth.gateway.view;

import dev.berth.kafka.Connection;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The partitions of one topic, which share its allowance of memory. */
final class TopicLog<T extends SpecificRecord> {
  private final Connection connection;
  private final ValueReader<T> values;
  private final List<PartitionLog<T>> partitions = new ArrayList<>();

  /** Adds its partitions to {@code tailed}, for a {@link Tailer} to fill. */
  TopicLog(
      Connection connection,
      Topic<T> topic,
      int partitionCount,
      long memoryBytes,
      Archive archive,
      Map<TopicPartition, RecentRecords> tailed) {
    this.connection = connection;
    this.values = new ValueReader<>(topic);
    for (int number = 0; number < partitionCount; number++) {
      TopicPartition partition = new TopicPartition(topic.name(), number);
      RecentRecords recent = new RecentRecords(memoryBytes / partitionCount);
      tailed.put(partition, recent);
      partitions.add(new PartitionLog<>(partition, recent, archive, this::decode));
    }
  }

  int partitions() {
    return partitions.size();
  }

  PartitionLog<T> partition(int number) {
    return partitions.get(number);
  }

  private @Nullable T decode(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(ValueReader.SCHEMA_ID_HEADER);
    Decoded<T> decoded =
        values.read(record.value(), header == null ? null : header.value(), connection.registry());
    return decoded instanceof Decoded.Value<T> found ? found.value() : null;
  }
}
