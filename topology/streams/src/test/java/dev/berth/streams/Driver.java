package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.embedded.SharedKafka;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueReader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;

/** The topology on one partition and simulated time. It commits after every record. */
final class Driver implements AutoCloseable {
  static final Topics TOPICS = new Topics("driven");
  static final String STATE_CHANGELOG = TOPICS.stateChangelog();

  final Meters meters;
  final SchedulerContext installation;
  private final RegistryClient registry = new RegistryClient(SharedKafka.registry());
  private final StandaloneTopology berth;
  private final TopologyTestDriver driver;
  long brokerAheadMs;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  Driver(Path dataDir, String registryUrl) {
    berth =
        new StandaloneTopology(
            TOPICS, new RegistryClient(registryUrl), () -> now, HostedPool.LONGEST_STATUS_REST_MS);
    installation = berth.context;
    meters = installation.meters();
    driver = new TopologyTestDriver(berth.topology(), berth.config(dataDir), now);
    advance(1);
  }

  void advance(long ms) {
    now = now.plusMillis(ms);
    driver.advanceWallClockTime(Duration.ofMillis(ms));
  }

  /** Time passes, and the topology gets no turn. */
  void hang(long ms) {
    now = now.plusMillis(ms);
  }

  void advanceSeconds(int seconds) {
    for (int i = 0; i < seconds * 2; i++) {
      advance(500);
    }
  }

  byte[] encode(Command command) {
    return installation.formats().ticks.write(command);
  }

  void send(Command command) {
    send(TOPICS.topicFor(command).orElseThrow(), command.getPool(), encode(command));
  }

  void send(Topic<Command> topic, String key, byte[] value, Header... headers) {
    byte[] keyBytes = key == null ? null : key.getBytes(UTF_8);
    driver
        .createInputTopic(topic.name(), new ByteArraySerializer(), new ByteArraySerializer())
        .pipeInput(
            new TestRecord<>(
                keyBytes, value, new RecordHeaders(headers), now.plusMillis(brokerAheadMs)));
  }

  /** The records written since this topic was last taken from. */
  List<TestRecord<String, byte[]>> takeRecords(String topic) {
    return driver
        .createOutputTopic(topic, new StringDeserializer(), new ByteArrayDeserializer())
        .readRecordsToList();
  }

  /** Leaves out tombstones. */
  <T extends SpecificRecord> List<T> take(Topic<T> topic) {
    ValueReader<T> reader = new ValueReader<>(topic);
    return takeRecords(topic.name()).stream()
        .map(TestRecord::value)
        .filter(Objects::nonNull)
        .map(value -> ((Decoded.Value<T>) reader.read(value, null, registry)).value())
        .toList();
  }

  List<Event> takeEvents() {
    return take(TOPICS.events()).stream().flatMap(batch -> batch.getEvents().stream()).toList();
  }

  /** How many records have gone to any topic, the changelogs included, since the last call. */
  int takeAll() {
    return driver.producedTopicNames().stream().mapToInt(topic -> takeRecords(topic).size()).sum();
  }

  @Override
  public void close() {
    driver.close();
    berth.close();
  }
}
