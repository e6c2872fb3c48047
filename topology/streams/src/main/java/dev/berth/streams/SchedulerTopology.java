package dev.berth.streams;

import dev.berth.schemas.wire.Topics;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.Topology;

/**
 * One source for all input topics, one processor, and one sink. Both carry bytes, so no record can
 * fail outside the processor.
 */
final class SchedulerTopology {
  private static final String SOURCE = "commands";
  private static final String PROCESSOR = "pools";

  private static final String SINK = "outputs";

  private SchedulerTopology() {}

  @SuppressWarnings("removal") // a partitioner's only abstract method is the deprecated one
  static Topology of(SchedulerContext installation, TopicLayout layout) {
    Topics topics = installation.formats().topics();
    Topology topology = new Topology();
    // The consumer takes only the applications' topics that are sound; see StreamsClients.
    topology.addSource(
        SOURCE,
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer(),
        Pattern.compile(
            topics.inputs().stream()
                    .map(input -> input.name().replace(".", "\\.") + "|")
                    .collect(Collectors.joining())
                + topics.producersRegex()));
    StateTrust trust = new StateTrust();
    topology.addProcessor(
        PROCESSOR, () -> new PartitionProcessor(installation, layout, trust), SOURCE);
    topology.addStateStore(new BeforeCommit.Builder(), PROCESSOR);
    topology.addStateStore(PartitionStores.builder(PartitionStores.STATE), PROCESSOR);
    topology.addStateStore(PartitionStores.builder(PartitionStores.REQUESTS), PROCESSOR);
    topology.<OutputAddress, byte[]>addSink(
        SINK,
        (address, value, context) -> address.topic(),
        (name, address) -> address.keyBytes(),
        new ByteArraySerializer(),
        (name, address, value, partitions) -> address.partitions(partitions),
        PROCESSOR);
    return topology;
  }
}
