package dev.berth.kafka;

import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A topic as Kafka describes it.
 *
 * @param id changes when the topic is deleted and made again
 * @param inSync the fewest replicas in sync of any partition; 0 if one has no leader
 * @param settings empty if the ACLs hide them
 * @param bare whether it has no setting of its own, as when a broker made it on first use
 */
public record FoundTopic(
    String name,
    Uuid id,
    int partitions,
    int replicas,
    int inSync,
    Map<String, String> settings,
    boolean bare) {

  int minInSync() {
    return Integer.parseInt(settings.getOrDefault(TopicPolicy.MIN_IN_SYNC, "1"));
  }

  /** Whether records are where they were in the other. */
  boolean sameAs(FoundTopic other) {
    return id.equals(other.id) && partitions == other.partitions;
  }
}
