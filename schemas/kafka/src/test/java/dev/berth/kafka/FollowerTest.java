package dev.berth.kafka;

import static dev.berth.kafka.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Status;
import dev.berth.embedded.Broker;
import dev.berth.embedded.DevRegistry;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowerTest {
  @Test
  void outlastsOutagesOfTheRegistryAndTheBroker(@TempDir Path data) {
    Broker broker = Broker.start(new Broker.Settings(data, 0));
    DevRegistry registry = DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), 0));
    Connection connection = new Connection(broker.bootstrap(), registry.url(), "berth");
    TopicSetup.create(connection, 1, 1);
    Topic<Status> status = connection.topics().status();
    Heard<Status> heard = new Heard<>();
    try (StatusWriter writer = new StatusWriter(connection, status, Map.of())) {
      writer.write(0, "first");
      writer.write(0, "second");
      registry.close();
      try (Follower follower = Follower.start(connection, Reading.of(status), heard)) {
        await().atMost(PATIENCE).until(() -> follower.trouble() != null);
        assertThat(follower.trouble())
            .isInstanceOf(UnreachableException.class)
            .hasMessageContaining("schema registry");
        assertThat(heard.lines).isEmpty();

        registry = DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), registry.port()));
        follower.awaitCaughtUp(PATIENCE);
        assertThat(heard.troubles).hasSize(1);

        broker.close();
        broker = Broker.start(new Broker.Settings(data, broker.port()));
        writer.write(0, "third");
        await().atMost(PATIENCE).until(() -> heard.lines.contains("third"));
      }
    } finally {
      registry.close();
      broker.close();
    }

    assertThat(heard.lines).containsExactly("first", "second", "caught up", "third");
  }

  @Test
  void aListenerThatThrowsLosesOnlyThatRecord() {
    Connection connection = Fixture.installed(1);
    Topic<Status> status = connection.topics().status();
    try (StatusWriter writer = new StatusWriter(connection, status, Map.of())) {
      List.of("1", "thrown on purpose", "3").forEach(key -> writer.write(0, key));
    }
    List<Integer> numbers = new CopyOnWriteArrayList<>();

    try (Follower follower =
        Follower.start(
            connection, Reading.of(status), entry -> numbers.add(Integer.valueOf(entry.key())))) {
      follower.awaitCaughtUp(PATIENCE);
    }

    assertThat(numbers).containsExactly(1, 3);
  }
}
