package dev.berth.test;

import dev.berth.avro.Command;
import dev.berth.avro.Tick;
import dev.berth.kafka.Entry;
import dev.berth.kafka.InProcess;
import dev.berth.kafka.Reading;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import dev.berth.streams.StandaloneTopology;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's topology under Kafka's test driver, and all that it has written. Not for several
 * threads.
 */
final class DrivenTopics implements AutoCloseable {
  static final Topics TOPICS = new Topics(Topics.DEFAULT_PREFIX);

  private static final List<Topic<?>> OUTPUTS =
      List.of(
          TOPICS.placements(),
          TOPICS.outcomes(),
          TOPICS.status(),
          TOPICS.rejections(),
          TOPICS.replies());

  private final StandaloneTopology topology;
  private final TopologyTestDriver driver;
  private final ValueWriter<Command> commands =
      ValueWriter.register(InProcess.registry(), TOPICS.submissions());
  private final Map<String, List<TestRecord<String, byte[]>>> written = new HashMap<>();
  private final Map<Topic<?>, ValueReader<?>> readers = new HashMap<>();
  private final Set<String> pools = new TreeSet<>(Set.of("default"));
  private Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);

  DrivenTopics(Path directory) {
    topology = new StandaloneTopology(TOPICS, InProcess.registry(), () -> now);
    driver = new TopologyTestDriver(topology.topology(), topology.config(directory), now);
    OUTPUTS.forEach(topic -> written.put(topic.name(), new ArrayList<>()));
    finishWork();
  }

  Instant now() {
    return now;
  }

  /** When time alone next gives the scheduler something to do. */
  long nextTimerMs() {
    return pools.stream().mapToLong(topology::nextTimerMs).min().orElseThrow();
  }

  void setClock(Instant time) {
    Duration step = Duration.between(now, time);
    now = time;
    driver.advanceWallClockTime(step);
  }

  void send(Topic<Command> topic, Command command) {
    if (command.getConfigure() != null) {
      pools.add(command.getPool());
    }
    send(topic.name(), commands.write(command));
  }

  void send(String topic, byte[] value) {
    driver
        .createInputTopic(topic, new StringSerializer(), new ByteArraySerializer())
        .pipeInput("", value, now);
  }

  /** The driver commits after each record, so ticks let the scheduler finish what is left over. */
  void finishWork() {
    collect();
    do {
      pools.forEach(
          pool ->
              send(
                  TOPICS.heartbeats(),
                  Command.newBuilder().setPool(pool).setTick(new Tick(0L, 0L)).build()));
    } while (collect() || nextTimerMs() <= now.toEpochMilli());
  }

  /** Returns whether there were any new outputs. */
  private boolean collect() {
    boolean any = false;
    for (String topic : List.copyOf(driver.producedTopicNames())) {
      List<TestRecord<String, byte[]>> records =
          driver
              .createOutputTopic(topic, new StringDeserializer(), new ByteArrayDeserializer())
              .readRecordsToList();
      List<TestRecord<String, byte[]>> kept = written.get(topic);
      any |= kept != null && kept.addAll(records);
    }
    return any;
  }

  List<TestRecord<String, byte[]>> records(Topic<?> topic) {
    return written.getOrDefault(topic.name(), List.of());
  }

  /** Gives those of a reading's records from an offset on, and returns the next offset. */
  <T extends SpecificRecord> int read(Reading<T> reading, int from, Consumer<Entry<T>> taker) {
    List<TestRecord<String, byte[]>> records = records(reading.topic());
    int end = records.size();
    for (int offset = from; offset < end; offset++) {
      TestRecord<String, byte[]> record = records.get(offset);
      if (reading.keyFilter().test(record.key())) {
        taker.accept(
            new Entry<>(
                record.key(),
                decode(reading.topic(), record.value()),
                0,
                offset,
                record.timestamp()));
      }
    }
    return end;
  }

  private <T extends SpecificRecord> @Nullable T decode(Topic<T> topic, byte @Nullable [] value) {
    Decoded<?> decoded =
        value == null
            ? null
            : readers
                .computeIfAbsent(topic, unused -> new ValueReader<>(topic))
                .read(value, null, InProcess.registry());
    return decoded instanceof Decoded.Value<?> found ? topic.type().cast(found.value()) : null;
  }

  @Override
  public void close() {
    driver.close();
    topology.close();
  }
}
