package dev.berth.simulator.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.files.Source;
import dev.berth.simulator.random.History;
import dev.berth.simulator.random.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** With the same settings, a replay must give the figures of the history that it replays. */
class UnchangedReplayTest {
  /** Each turns on something that the log does not show. docs/replay.md lists those things. */
  private static final Set<String> BEYOND_THE_LOG =
      Set.of(
          "a-run-that-catches-up-counts-for-a-shared-time.yaml",
          "cron-catches-up-once.yaml",
          "deaf-node-loses-what-it-does-not-start.yaml",
          "heir-waits-a-third-of-the-lease.yaml",
          "old-attempts-count-until-they-exit.yaml",
          "scoped-update-spares-matching-instances.yaml",
          "stuck-victim-is-given-up.yaml");

  static List<Named<Path>> files() throws IOException {
    Path root = Path.of(System.getProperty("berth.root"));
    try (Stream<Path> all =
        Files.walk(root.resolve("topology/simulator/src/test/resources/scenarios"))) {
      return all.filter(Files::isRegularFile)
          .sorted()
          .map(file -> Named.of(file.getFileName().toString(), file))
          .filter(file -> !BEYOND_THE_LOG.contains(file.getName()))
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void aScenarioComesOutTheSame(Path file) {
    SimulatedLog log = SimulatedLog.of(Source.read(file));
    if (log.events().isEmpty()) {
      assertThatThrownBy(log::replay).hasMessageContaining("no events");
      return;
    }
    assertThat(log.replay().rows())
        .as(file.toString())
        .isNotEmpty()
        .allSatisfy(row -> assertThat(row.replayed()).isEqualTo(row.actual()));
  }

  /** The rest have faults that the log does not show, and need only be played to their end. */
  @Test
  void mostRandomHistoriesComeOutTheSame() {
    long same =
        LongStream.range(0, 48)
            .mapToObj(seed -> History.of(seed, Profile.ofSeed(seed)).text())
            .map(
                text ->
                    SimulatedLog.of(text.replace("check: true\n", "").replace("bounds: tiny\n", ""))
                        .replay())
            .filter(
                replay ->
                    replay.rows().stream().allMatch(row -> row.replayed().equals(row.actual())))
            .count();

    assertThat(same).isGreaterThanOrEqualTo(34);
  }
}
