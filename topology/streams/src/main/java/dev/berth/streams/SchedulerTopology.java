package dev.berth.streams;

import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.Topology;

/**
 * One source for the four input topics, one processor, and a sink named after each topic that it
 * writes to. Sources and sinks carry bytes, so no record can fail outside the processor.
 */
final class SchedulerTopology {
  private static final String SOURCE = "commands";
  private static final String PROCESSOR = "pools";

  private SchedulerTopology() {}

  @SuppressWarnings("removal") // a partitioner's only abstract method is the deprecated one
  static Topology of(SchedulerContext installation, TopicLayout layout) {
    Topics topics = installation.formats().topics();
    Topology topology = new Topology();
    topology.addSource(
        SOURCE,
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer(),
        topics.inputs().stream().map(Topic::name).toArray(String[]::new));
    StateTrust trust = new StateTrust();
    topology.addProcessor(
        PROCESSOR, () -> new PartitionProcessor(installation, layout, trust), SOURCE);
    topology.addStateStore(new BeforeCommit.Builder(), PROCESSOR);
    topology.addStateStore(PartitionStores.builder(PartitionStores.STATE), PROCESSOR);
    topology.addStateStore(PartitionStores.builder(PartitionStores.REQUESTS), PROCESSOR);
    for (Topic<?> topic : topics.all()) {
      if (!topic.equals(topics.logs())) {
        topology.<OutputAddress, byte[]>addSink(
            topic.name(),
            topic.name(),
            (name, address) -> address.keyBytes(),
            new ByteArraySerializer(),
            (name, address, value, partitions) -> address.partitions(partitions),
            PROCESSOR);
      }
    }
    return topology;
  }
}
