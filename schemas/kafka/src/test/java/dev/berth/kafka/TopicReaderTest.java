package dev.berth.kafka;

import static dev.berth.kafka.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Status;
import dev.berth.schemas.wire.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class TopicReaderTest {
  private final Connection connection = Fixture.empty();
  private final Topic<Status> status = connection.topics().status();
  private final Heard<Status> heard = new Heard<>();
  private final Admin admin = connection.admin();
  private final StatusWriter writer = new StatusWriter(connection, status, Map.of());

  @BeforeEach
  void createTopic() {
    create(status);
  }

  @AfterEach
  void close() {
    writer.close();
    admin.close();
  }

  private void create(Topic<Status> topic) {
    Futures.join(admin.createTopics(List.of(new NewTopic(topic.name(), 2, (short) 1))).all());
    await().ignoreExceptions().until(() -> !TopicSetupTest.partitions(admin, topic).isEmpty());
  }

  private Map<Integer, Long> readAll(Reading<Status> reading) {
    try (TopicReader<Status> reader = new TopicReader<>(connection, reading, heard)) {
      reader.readToEnd();
      return reader.positions();
    }
  }

  private void pollUntil(TopicReader<Status> reader, String line) {
    while (!heard.lines.contains(line)) {
      reader.poll(Duration.ofMillis(100));
    }
  }

  @Test
  void catchesUpPastAbortedRecordsAndMarkers() {
    try (StatusWriter transactional =
        new StatusWriter(connection, status, Map.of("transactional.id", status.name()))) {
      transactional.producer.initTransactions();
      transactional.producer.beginTransaction();
      transactional.write(0, "kept");
      transactional.producer.commitTransaction();
      transactional.producer.beginTransaction();
      transactional.write(0, "aborted");
      transactional.producer.abortTransaction();
    }

    // The markers are written a moment after the transactions end.
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              heard.lines.clear();
              return readAll(Reading.of(status)).equals(Map.of(0, 4L, 1, 0L));
            });
    assertThat(heard.lines).containsExactly("kept", "caught up");
  }

  @Test
  void skipsWhatItCannotDecodeAndDeliversTombstones() {
    writer.write(0, "noise", new byte[] {42});
    writer.write(0, "unknown schema", new byte[] {0, 127, 0, 0, 0});
    writer.write(0, null);
    writer.write(0, "job", null);

    readAll(Reading.of(status));

    assertThat(heard.lines).containsExactly("skipped 0", "skipped 1", "", "job gone", "caught up");
  }

  @Test
  void readsOnlyTheChosenPartitionsKeysAndOffsets() {
    writer.write(0, "a-elsewhere");
    List.of("a-early", "a", "b").forEach(key -> writer.write(1, key));

    Map<Integer, Long> positions =
        readAll(
            Reading.of(status)
                .partitions(count -> List.of(count - 1))
                .keys(key -> key.startsWith("a"))
                .fromOffsets(Map.of(1, 1L)));

    assertThat(heard.lines).containsExactly("a", "caught up");
    assertThat(positions).isEqualTo(Map.of(1, 3L));
  }

  @Test
  void fromTheEndDeliversOnlyWhatComesLater() {
    writer.write(0, "before");
    try (TopicReader<Status> reader =
        new TopicReader<>(connection, Reading.of(status).fromEnd(), heard)) {
      reader.readToEnd();
      writer.write(0, "after");
      pollUntil(reader, "after");
    }

    assertThat(heard.lines).containsExactly("caught up", "after");
  }

  @Test
  void stillCatchesUpAfterAListenerHasThrown() {
    Iterator<String> numbers = List.of("thrown on purpose", "1").iterator();
    Listener<Status> failsOnce =
        new Listener<>() {
          @Override
          public void onEntry(Entry<Status> entry) {}

          @Override
          public void onPolled() {
            var unused = Integer.valueOf(numbers.next());
          }
        };
    try (TopicReader<Status> reader =
        new TopicReader<>(connection, Reading.of(status), failsOnce)) {
      assertThatThrownBy(reader::readToEnd).isInstanceOf(NumberFormatException.class);
      reader.poll(Duration.ZERO);

      assertThat(reader.caughtUp()).isTrue();
    }
  }

  @Test
  void positionsNeverRunAheadOfWhatWasDelivered() {
    int records = 20;
    for (int i = 0; i < records; i++) {
      var unused = writer.producer.send(new ProducerRecord<>(status.name(), 0, "k" + i, null));
    }
    writer.producer.flush();
    Connection oneAtATime =
        new Connection(
            connection.bootstrap(),
            connection.registry().toString(),
            connection.topics().prefix(),
            Map.of("max.poll.records", "1"));
    List<Entry<Status>> delivered = new ArrayList<>();
    int polls = 0;

    try (TopicReader<Status> reader =
        new TopicReader<>(oneAtATime, Reading.of(status), delivered::add)) {
      for (; !reader.caughtUp(); polls++) {
        reader.poll(Duration.ofMillis(100));
        assertThat(reader.positions()).containsEntry(0, (long) delivered.size());
      }
    }

    assertThat(delivered).hasSize(records);
    assertThat(polls).isGreaterThanOrEqualTo(records);
  }

  @Test
  void reportsWhatRetentionDropped() {
    Topic<Status> log = new Topic<>(status.name() + "-log", Status.class);
    create(log);
    try (StatusWriter logWriter = new StatusWriter(connection, log, Map.of())) {
      List.of("a", "b", "c", "d").forEach(key -> logWriter.write(0, key));
    }
    TopicPartition first = new TopicPartition(log.name(), 0);
    Futures.join(admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(3))).all());

    readAll(Reading.of(log).fromOffsets(Map.of(0, 1L)));

    assertThat(heard.lines).containsExactly("gap 1..3", "d", "caught up");
  }

  @Test
  void startsAgainFromOffsetsOfAReplacedTopic() {
    writer.write(0, "a");

    readAll(Reading.of(status).fromOffsets(Map.of(0, 50L)));

    assertThat(heard.lines).containsExactly("restart", "a", "caught up");
  }

  @Test
  void startsAgainAfterBeingAwayLongerThanTombstonesLast() {
    writer.write(0, "a");
    Duration life = Duration.ofSeconds(2);
    try (TopicReader<Status> reader =
        new TopicReader<>(connection, Reading.of(status).withTombstoneLife(life), heard)) {
      reader.readToEnd();
      heard.lines.clear();
      long backAtMs = System.currentTimeMillis() + life.toMillis();
      await().until(() -> System.currentTimeMillis() > backAtMs);

      pollUntil(reader, "caught up");
    }

    assertThat(heard.lines).startsWith("restart").endsWith("a", "caught up");
  }
}
