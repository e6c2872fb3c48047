package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.Command;
import dev.berth.kafka.Futures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A local copy, or a changelog, that is not the state as it was last committed. */
class StaleStateTest {
  @TempDir Path dataDir;

  @Test
  void aCopyThatMissedTheTombstonesDoesNotRunACancelledJob() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      try (Scheduler unused = cluster.start(dataDir.resolve("away"), 0)) {
        ask(cluster, Commands.submit("pay"), "first");
      }
      try (Scheduler unused = cluster.start(dataDir.resolve("other"), 0)) {
        ask(cluster, cancel("pay"), "cancel");
        // Using the name again forgets the first job.
        ask(cluster, Commands.submit("pay"), "second");
        ask(cluster, cancel("pay"), "cancel-again");
      }
      List<ConsumerRecord<String, byte[]>> changes = cluster.changelog();
      assertThat(changes).anyMatch(c -> c.key().equals("default/job/1") && c.value() == null);
      // What compaction leaves of that job, once its tombstone has gone.
      replaceChangelog(
          cluster, changes.stream().filter(c -> !c.key().equals("default/job/1")).toList());

      cluster.start(dataDir.resolve("away"), 0);
      cluster.send(Commands.heartbeat("default"));
      cluster.send(Commands.submit("last"));

      cluster.awaitPlacements("last", 1);
      assertThat(cluster.all(cluster.topics.placements())).hasSize(1);
    }
  }

  @Test
  void aChangelogWithoutItsEndIsRefused() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      List<ConsumerRecord<String, byte[]>> earlier;
      try (Scheduler unused = cluster.start(dataDir.resolve("first"), 0)) {
        ask(cluster, Commands.submit("kept"), "kept");
        earlier = cluster.changelog();
        ask(cluster, Commands.submit("lost"), "lost");
      }
      replaceChangelog(cluster, earlier);

      Scheduler scheduler = cluster.start(dataDir.resolve("second"), 0);

      assertThatThrownBy(() -> scheduler.awaitReady(Cluster.PATIENCE))
          .hasMessageContaining("lacks state that was committed");
      assertThat(cluster.all(cluster.topics.replies())).hasSize(2);
    }
  }

  @Test
  void aCopyThatIsAheadOfARestoredKafkaIsReadAgain() {
    StateTrust trust = new StateTrust();

    assertThat(trust.judge(0, new StateChecksums.Reading(9, true, true, Set.of(), 1), 5, false))
        .isEqualTo(StateTrust.Verdict.READ_AGAIN);
    assertThat(trust.judge(0, new StateChecksums.Reading(5, true, true, Set.of(), 2), 5, false))
        .isEqualTo(StateTrust.Verdict.RUN);
  }

  @Test
  void aPartitionThatHasHadNoInputIsNotReadAgain() {
    assertThat(
            new StateTrust()
                .judge(0, new StateChecksums.Reading(1, true, false, Set.of(), 1), 0, false))
        .isEqualTo(StateTrust.Verdict.RUN);
  }

  @Test
  void aCopiedDirectoryIsAnotherMember() throws IOException {
    Path original = dataDir.resolve("original");
    String id = MemberId.in(original, "group");
    Path copy = Files.createDirectory(dataDir.resolve("copy"));
    try (Stream<Path> files = Files.list(original)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }

    assertThat(MemberId.in(copy, "group")).isNotEqualTo(id);
    assertThat(MemberId.in(original, "group")).isEqualTo(id);
  }

  private static Command cancel(String job) {
    ChangeJob change = ChangeJob.newBuilder().setJob(job).setAction(Action.CANCEL).build();
    return Commands.to("default").setChange(change).build();
  }

  private static void ask(Cluster cluster, Command command, String requestId) {
    command.setRequestId(requestId);
    assertThat(cluster.ask(command).getRejection()).isNull();
  }

  /** Each record keeps its offset, and a tombstone of no entry stands in for any other. */
  private static void replaceChangelog(
      Cluster cluster, List<ConsumerRecord<String, byte[]>> records) {
    String topic = cluster.topics.stateChangelog();
    cluster.delete(List.of(topic));
    try (Admin admin = cluster.connection.admin()) {
      NewTopic fresh =
          new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", "compact"));
      Futures.join(admin.createTopics(List.of(fresh)).all());
    }
    Map<Long, ConsumerRecord<String, byte[]>> byOffset = new HashMap<>();
    records.forEach(record -> byOffset.put(record.offset(), record));
    for (long offset = 0; offset <= records.get(records.size() - 1).offset(); offset++) {
      ConsumerRecord<String, byte[]> record = byOffset.get(offset);
      cluster.send(
          record == null
              ? new ProducerRecord<>(topic, "!none/", null)
              : new ProducerRecord<>(topic, record.key(), record.value()));
    }
    cluster.flush();
  }
}
