package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Which events topic there is, and where each of its partitions begins and ends. */
record LogExtent(String topicId, List<Long> starts, List<Long> ends) {
  static LogExtent of(Connection connection, Admin admin) {
    TopicDescription topic = LogCopy.describe(connection, admin);
    try {
      return new LogExtent(
          topic.topicId().toString(),
          offsets(admin, topic, OffsetSpec.earliest()),
          offsets(admin, topic, OffsetSpec.latest()));
    } catch (KafkaException e) {
      throw connection.explain(e);
    }
  }

  private static List<Long> offsets(Admin admin, TopicDescription topic, OffsetSpec which) {
    List<TopicPartition> partitions =
        IntStream.range(0, topic.partitions().size())
            .mapToObj(partition -> new TopicPartition(topic.name(), partition))
            .toList();
    ListOffsetsResult found =
        admin.listOffsets(
            partitions.stream().collect(Collectors.toMap(partition -> partition, any -> which)),
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
    return partitions.stream()
        .map(partition -> Futures.join(found.partitionResult(partition)).offset())
        .toList();
  }

  /**
   * Whether this is the earlier log, with at most its oldest records dropped and new ones added.
   */
  boolean continues(LogExtent earlier) {
    return topicId.equals(earlier.topicId)
        && ends.size() == earlier.ends.size()
        && IntStream.range(0, ends.size()).allMatch(i -> ends.get(i) >= earlier.ends.get(i));
  }
}
