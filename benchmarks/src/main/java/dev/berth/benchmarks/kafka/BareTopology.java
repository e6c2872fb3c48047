package dev.berth.benchmarks.kafka;

import dev.berth.kafka.Connection;
import dev.berth.schemas.wire.Topics;
import dev.berth.streams.SchedulerSettings;
import dev.berth.streams.StreamsSettings;
import java.util.Objects;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The floor for anything built on Kafka Streams with exactly-once. Each submission is stored and
 * copied to two topics, undecoded, under the scheduler's own settings.
 */
final class BareTopology {
  private static final String STORE = "bare";

  private BareTopology() {}

  static Side.Running start(Connection connection, SchedulerSettings settings, int pollMs) {
    Topics topics = connection.topics();
    Topology topology = new Topology();
    topology.addSource(
        "in",
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer(),
        topics.submissions().name());
    topology.addProcessor("copy", Copy::new, "in");
    topology.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(STORE), Serdes.Long(), Serdes.ByteArray()),
        "copy");
    for (String topic : new String[] {topics.placements().name(), topics.events().name()}) {
      topology.addSink(topic, topic, new LongSerializer(), new ByteArraySerializer(), "copy");
    }
    Properties config;
    try (Admin admin = connection.admin()) {
      config = StreamsSettings.of(connection, settings, settings.partitions(), admin);
    }
    config.put("commit.interval.ms", 10);
    config.put("poll.ms", pollMs);
    KafkaStreams streams = new KafkaStreams(topology, config);
    streams.start();
    Wait.until("the bare topology", () -> streams.state() == KafkaStreams.State.RUNNING);
    return new Side.Running(streams::close, () -> true);
  }

  private static final class Copy extends ContextualProcessor<byte[], byte[], Long, byte[]> {
    private @Nullable KeyValueStore<Long, byte[]> store;

    @Override
    public void init(ProcessorContext<Long, byte[]> context) {
      super.init(context);
      store = context.getStateStore(STORE);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      long offset = context().recordMetadata().orElseThrow().offset();
      Objects.requireNonNull(store).put(offset, record.value());
      context().forward(record.withKey(offset));
    }
  }
}
