package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Placement;
import dev.berth.embedded.Broker;
import dev.berth.kafka.Entry;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator can do to the topics by mistake. */
class DamageTest {
  @TempDir Path dataDir;

  @Test
  void deletedTopicsAreMadeAgainAndFilledFromTheState() {
    Map<String, String> autoCreation = Map.of("auto.create.topics.enable", "true");
    try (Broker broker =
            Broker.start(new Broker.Settings(dataDir.resolve("kafka"), 0, autoCreation));
        Cluster cluster = new Cluster(broker.bootstrap(), 1, Map.of())) {
      Scheduler scheduler = cluster.start(dataDir, 0);
      Placement kept = place(cluster, "default", "kept");

      cluster.delete(List.of(cluster.topics.placements().name(), cluster.topics.status().name()));
      cluster.send(Commands.submit("next"));

      assertThat(cluster.awaitPlacements("kept", 1)).containsOnly(kept);
      cluster.awaitPlacements("next", 1);
      cluster.awaitEntries(cluster.topics.status(), 1, e -> e.key().equals("default/job/kept"));
      cluster.awaitHealth(scheduler, Health.READY);
      assertThat(cluster.survey().fault()).isEmpty();
    }
  }

  @Test
  void aGrownOutputIsKeptRightInItsOldPartitionAndItsNew() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      Placement placed;
      try (Scheduler unused = cluster.start(dataDir, 0)) {
        placed = place(cluster, "default", "a");
      }
      int moved = Partitions.ofNode("n1", 7);
      assertThat(moved).isNotZero();
      cluster.grow(List.of(cluster.topics.placements().name()), 7);

      cluster.start(dataDir, 0);
      assertThat(cluster.awaitEntries(cluster.topics.placements(), 1, e -> e.partition() == moved))
          .extracting(Entry::value)
          .containsExactly(placed);

      cluster.send(Commands.heartbeat("default", placed.getAttemptId()));
      assertThat(cluster.awaitEntries(cluster.topics.placements(), 2, e -> e.value() == null))
          .extracting(Entry::partition)
          .containsExactlyInAnyOrder(0, moved);
    }
  }

  @Test
  void grownInputsBlockTheSchedulerUntilTheyAreDeleted() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      Scheduler scheduler = cluster.start(dataDir, 0);
      place(cluster, "default", "before");
      List<String> inputs = cluster.topics.inputs().stream().map(Topic::name).toList();

      cluster.grow(inputs, 3);
      cluster.awaitHealth(scheduler, Health.BLOCKED);
      assertThat(scheduler.problems().get(0)).contains("equal numbers of partitions", "delete");

      cluster.delete(inputs);
      cluster.awaitHealth(scheduler, Health.READY);
      cluster.send(Commands.submit("after"));
      cluster.awaitPlacements("after", 1);
      assertThat(cluster.all(cluster.topics.placements())).hasSize(2);
    }
  }

  @Test
  void aStateThatWasGrownIsRefusedBeforeAnythingIsStopped() {
    try (Cluster cluster = new Cluster(1, Map.of())) {
      try (Scheduler unused = cluster.start(dataDir, 0)) {
        place(cluster, "default", "a");
      }
      assertThat(Partitions.ofPool("default", 3)).isNotZero();

      cluster.grow(cluster.topics.inputs().stream().map(Topic::name).toList(), 3);
      cluster.grow(cluster.topics.changelogs(), 3);
      assertThatThrownBy(() -> cluster.start(dataDir, 0))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("state-changelog was given more partitions");
      assertThat(cluster.all(cluster.topics.placements())).hasSize(1);
    }
  }

  /** With both changelogs gone, a restore always hears that the copy is ahead of its log. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeletedStateIsWrittenAgainFromAWholeCopyAndOtherwiseRefused(boolean requestsToo) {
    // A scheduler that has refused may keep its place in the group until its session ends.
    try (Cluster cluster = new Cluster(1, Map.of("session.timeout.ms", "3000"))) {
      try (Scheduler unused = cluster.start(dataDir.resolve("copy"), 0)) {
        place(cluster, "default", "a");
      }
      cluster.delete(
          requestsToo ? cluster.topics.changelogs() : List.of(cluster.topics.stateChangelog()));

      try (Scheduler empty = cluster.start(dataDir.resolve("empty"), 0)) {
        assertThatThrownBy(() -> empty.awaitReady(Cluster.PATIENCE))
            .hasMessageContaining("state-changelog lacks state");
      }
      try (Scheduler copy = cluster.start(dataDir.resolve("copy"), 0)) {
        copy.awaitReady(Cluster.PATIENCE);
        assertThat(cluster.ask(Commands.submit("b")).getJobId()).isEqualTo(2);
      }

      Scheduler fresh = cluster.start(dataDir.resolve("fresh"), 0);
      assertThat(cluster.ask(Commands.submit("c")).getJobId()).isEqualTo(3);
      cluster.awaitHealth(fresh, Health.READY);
      assertThat(cluster.all(cluster.topics.placements()))
          .allMatch(entry -> entry.value().getTask() != null);
    }
  }

  private static Placement place(Cluster cluster, String pool, String job) {
    cluster.addPool(pool);
    cluster.send(Commands.submit(pool, job, 1));
    return cluster.awaitPlacements(job, 1).get(0);
  }
}
