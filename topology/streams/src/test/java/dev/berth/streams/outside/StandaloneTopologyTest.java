package dev.berth.streams.outside;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import dev.berth.streams.StandaloneTopology;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a package of its own, so that it can use only what is public. It starts no server. */
class StandaloneTopologyTest {
  private final Topics topics = new Topics(Topics.DEFAULT_PREFIX);
  private final SchemaSource registry = new InMemory(new ArrayList<>());
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @Test
  void placesAJobOnceANodeHasJoined(@TempDir Path state) {
    TaskSpec task = TaskSpec.newBuilder().setCommand("work").build();
    JobSpec job = JobSpec.newBuilder().setName("hello").setTask(task).build();
    Heartbeat node =
        Heartbeat.newBuilder()
            .setNode("n1")
            .setIncarnation("first")
            .setSequence(1)
            .setCapacity(Map.of("cpu", 1000L))
            .build();

    try (var berth = new StandaloneTopology(topics, registry, () -> now);
        var driver = new TopologyTestDriver(berth.topology(), berth.config(state), now)) {
      var placements =
          driver.createOutputTopic(
              topics.placements().name(), new StringDeserializer(), new ByteArrayDeserializer());
      send(
          driver,
          Command.newBuilder().setCaller("ana").setSubmit(Submit.newBuilder().setJob(job).build()));
      assertThat(placements.isEmpty()).isTrue();
      send(driver, Command.newBuilder().setHeartbeat(node));

      var decoded =
          new ValueReader<>(topics.placements()).read(placements.readValue(), null, registry);
      assertThat(((Decoded.Value<Placement>) decoded).value())
          .returns("hello", Placement::getJob)
          .returns("n1", Placement::getNode);
    }
  }

  private void send(TopologyTestDriver driver, Command.Builder builder) {
    Command command = builder.build();
    Topic<Command> topic = topics.topicFor(command).orElseThrow();
    driver
        .createInputTopic(topic.name(), new StringSerializer(), new ByteArraySerializer())
        .pipeInput(command.getPool(), ValueWriter.register(registry, topic).write(command), now);
    now = now.plusSeconds(1);
    driver.advanceWallClockTime(Duration.ofSeconds(1));
  }

  private record InMemory(List<String> known) implements SchemaSource {
    @Override
    public int register(String subject, String schema) {
      if (!known.contains(schema)) {
        known.add(schema);
      }
      return known.indexOf(schema) + 1;
    }

    @Override
    public Optional<String> schema(SchemaId id, List<String> subjects) {
      return known.stream().skip(id.number() - 1).findFirst();
    }

    @Override
    public Map<SchemaId, String> schemas(String subject) {
      return Map.of();
    }

    @Override
    public boolean serves(SchemaId id) {
      return id.number() <= known.size();
    }
  }
}
