package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.Placement;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryTest {
  /** Longer than a test waits, so a recovery that depended on either timeout would fail. */
  private static final Map<String, String> LONG_TIMEOUTS =
      Map.of("session.timeout.ms", "600000", "transaction.timeout.ms", "600000");

  @TempDir Path dataDir;

  /** The scheduler that gets killed. It also ends when the test's process does. */
  static final class Victim {
    public static void main(String[] arguments) throws IOException {
      Connection connection =
          new Connection(arguments[0], arguments[1], arguments[2], LONG_TIMEOUTS);
      Scheduler.start(connection, new SchedulerSettings(Path.of(arguments[3]), 1, 1, 0));
      System.exit(System.in.read());
    }
  }

  @Test
  void aKilledSchedulerRestartsWithoutWaitingAndPlacesEachTaskOnce() throws IOException {
    try (Cluster cluster = new Cluster(1, LONG_TIMEOUTS)) {
      Process victim = startVictim(cluster.connection);
      try {
        cluster.addPool("default");
        for (int job = 0; job < 100; job++) {
          cluster.send(Commands.submit("default", "job" + job, 100));
        }
        cluster.awaitEntries(cluster.topics.placements(), 1, entry -> true);
      } finally {
        victim.destroyForcibly().onExit().join();
      }

      cluster.start(dataDir, 0);
      cluster.send(Commands.submit("last"));
      cluster.awaitEntries(cluster.topics.placements(), 10_001, entry -> true);

      List<Entry<Placement>> placements = cluster.all(cluster.topics.placements());
      assertThat(placements).hasSize(10_001).extracting(Entry::key).doesNotHaveDuplicates();
      assertThat(placements)
          .extracting(entry -> entry.value().getJob() + "/" + entry.value().getInstance())
          .doesNotHaveDuplicates();
      assertThat(cluster.all(cluster.topics.replies())).hasSize(102);
    }
  }

  @Test
  void lostOffsetsALostDirectoryAndADeadSchedulersTransactionChangeNothing() throws Exception {
    try (Cluster cluster = new Cluster(1, LONG_TIMEOUTS);
        Admin admin = cluster.connection.admin()) {
      try (Scheduler unused = cluster.start(dataDir.resolve("lost"), 0)) {
        cluster.addPool("default");
        // With neither a name nor a request id, a replay would make a second job.
        Command nameless = Commands.submit("");
        cluster.send(nameless);
        cluster.awaitEntries(cluster.topics.placements(), 1, entry -> true);
      }
      String group = cluster.topics.schedulerGroup();
      admin.deleteConsumerGroups(List.of(group)).all().get();

      try (KafkaProducer<String, byte[]> dead = transactional(cluster, group)) {
        dead.initTransactions();
        dead.beginTransaction();
        dead.send(
                new ProducerRecord<>(cluster.topics.stateChangelog(), "default/junk", new byte[1]))
            .get();

        cluster.start(dataDir.resolve("new"), 0);
        cluster.send(Commands.submit("last"));
        cluster.awaitPlacements("last", 1);

        assertThat(cluster.all(cluster.topics.placements())).hasSize(2);
        assertThat(cluster.all(cluster.topics.replies())).hasSize(2);
        assertThatThrownBy(dead::commitTransaction).isInstanceOf(KafkaException.class);
      }
    }
  }

  @Test
  void stateFromANewerReleaseIsRefusedInOneLine() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      try (Scheduler unused = cluster.start(dataDir, 0)) {
        cluster.addPool("default");
      }
      // Avro's single-object encoding, with the fingerprint of a schema that this release lacks.
      byte[] newer = "..unknown-schema".getBytes(UTF_8);
      newer[0] = (byte) 0xc3;
      newer[1] = 1;
      cluster.send(new ProducerRecord<>(cluster.topics.stateChangelog(), "default/pool", newer));
      cluster.flush();

      Scheduler scheduler = cluster.start(dataDir, 0);

      assertThatThrownBy(() -> scheduler.awaitReady(Cluster.PATIENCE))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("newer Berth");
      assertThat(scheduler.health()).isEqualTo(Health.FAILED);
      assertThat(scheduler.failure()).isCompleted();
    }
  }

  private Process startVictim(Connection connection) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            "-Djava.io.tmpdir=" + dataDir,
            "-cp",
            System.getProperty("java.class.path"),
            Victim.class.getName(),
            connection.bootstrap(),
            connection.registry().toString(),
            connection.topics().prefix(),
            dataDir.toString())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static KafkaProducer<String, byte[]> transactional(Cluster cluster, String group) {
    Map<String, Object> config = cluster.connection.kafkaSettings();
    config.put("transactional.id", group + "-" + UUID.randomUUID() + "-1");
    return new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer());
  }
}
