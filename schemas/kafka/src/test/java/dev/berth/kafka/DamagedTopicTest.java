package dev.berth.kafka;

import static dev.berth.kafka.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Status;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class DamagedTopicTest {
  /** A pool that is in the second of two partitions. */
  private static final String POOL =
      IntStream.range(0, 100)
          .mapToObj(number -> "pool" + number)
          .filter(name -> Partitions.ofPool(name, 2) == 1)
          .findFirst()
          .orElseThrow();

  private final Connection connection = Fixture.empty();
  private final Topic<Status> status = connection.topics().status();
  private final Topic<Status> log = new Topic<>(status.name() + "-log", Status.class);
  private final Admin admin = connection.admin();
  private final Heard<Status> heard = new Heard<>();

  @AfterEach
  void close() {
    admin.close();
  }

  @Test
  void aTopicThatWasMadeAgainIsReadFromItsStartThoughItIsLonger() {
    create(log);
    write(log, 0, "old");
    try (TopicReader<Status> reader = new TopicReader<>(connection, alert(log), heard)) {
      reader.readToEnd();
      delete(log);
      create(log);
      write(log, 0, "first", "second");

      pollUntilHeard(reader, "restart", "first", "second", "caught up");
    }
  }

  @Test
  void aDeletedTopicIsAnOutageAndNotTheEnd() {
    create(log);
    try (Follower follower = Follower.start(connection, alert(log), heard)) {
      follower.awaitCaughtUp(PATIENCE);
      delete(log);
      await().atMost(PATIENCE).until(() -> follower.trouble() != null);
      assertThat(follower.trouble()).isInstanceOf(UnreachableException.class);

      create(log);
      write(log, 0, "new");
      await().atMost(PATIENCE).until(() -> heard.lines.contains("new"));
    }
    assertThat(heard.lines).containsOnlyOnce("restart", "new");
  }

  @Test
  void aLogThatHasGrownIsReadOnInTheOldPartitionAndTheNew() {
    create(log);
    write(log, 0, "before");
    try (TopicReader<Status> reader =
        new TopicReader<>(connection, alert(log).partitionOfPool(POOL), heard)) {
      reader.readToEnd();
      grow(log);
      write(log, 1, "moved");
      pollUntilHeard(reader, "moved");
      write(log, 0, "straggler");
      pollUntilHeard(reader, "straggler");
    }
    assertThat(heard.lines).containsExactly("before", "caught up", "moved", "straggler");
  }

  @Test
  void statusThatHasGrownIsReadAgainWithoutWhatWasLeftBehind() {
    create(status);
    write(status, 0, POOL + "/left");
    try (TopicReader<Status> reader = new TopicReader<>(connection, alert(status), heard)) {
      reader.readToEnd();
      grow(status);
      write(status, 1, POOL + "/moved");

      pollUntilHeard(reader, "restart", POOL + "/moved", "caught up");
    }
  }

  @Test
  void aSenderGoesOnOnceItsTopicIsBack() {
    Topic<?> submissions = connection.topics().submissions();
    create(submissions);
    try (CommandSender sender = new CommandSender(connection)) {
      Futures.join(sender.send(Fixture.submit(POOL, "before")));
      delete(submissions);
      create(submissions);

      assertThat(Futures.join(sender.send(Fixture.submit(POOL, "after"))).offset()).isZero();
    }
  }

  /** A short life for tombstones makes the reader look at its topic every second. */
  private static Reading<Status> alert(Topic<Status> topic) {
    return Reading.of(topic).withTombstoneLife(Duration.ofSeconds(4));
  }

  private void pollUntilHeard(TopicReader<Status> reader, String... last) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .untilAsserted(
            () -> {
              reader.poll(Duration.ofMillis(100));
              assertThat(heard.lines).endsWith(last);
            });
  }

  private void write(Topic<Status> topic, int partition, String... keys) {
    try (StatusWriter writer = new StatusWriter(connection, topic, Map.of())) {
      List.of(keys).forEach(key -> writer.write(partition, key));
    }
  }

  private void create(Topic<?> topic) {
    Futures.join(admin.createTopics(List.of(new NewTopic(topic.name(), 1, (short) 1))).all());
    awaitPartitions(topic, 1);
  }

  private void grow(Topic<?> topic) {
    Futures.join(admin.createPartitions(Map.of(topic.name(), NewPartitions.increaseTo(2))).all());
    awaitPartitions(topic, 2);
  }

  private void delete(Topic<?> topic) {
    Futures.join(admin.deleteTopics(List.of(topic.name())).all());
    awaitPartitions(topic, 0);
  }

  private void awaitPartitions(Topic<?> topic, int count) {
    try (TopicShape.Probe probe = new TopicShape.Probe(connection, topic.name())) {
      await()
          .atMost(PATIENCE)
          .pollDelay(Duration.ZERO)
          .until(() -> probe.ask().map(TopicShape::partitions).orElse(0) == count);
    }
  }
}
