package dev.berth.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The fixtures hold each released format. They never change; a new version adds its own. */
class StoredFormatTest extends OnNode {
  private static final Path VERSION_1 = Path.of("src/test/resources/data-v1");
  private static final TaskUser USER = new TaskUser.Caller(Map.of());

  private void copyFixture() throws IOException {
    try (Stream<Path> paths = Files.walk(VERSION_1)) {
      for (Path path : paths.toList()) {
        Files.copy(path, node.data.resolve(VERSION_1.relativize(path).toString()));
      }
    }
  }

  private void edit(String file, String from, String to) throws IOException {
    Path path = node.data.resolve(file);
    Files.writeString(path, Files.readString(path).replace(from, to));
  }

  @Test
  void anAgentTakesOverAVersion1DirectoryFromAnEarlierBoot() throws IOException {
    copyFixture();
    edit("node.json", "fixture", node.name);

    assertThat(node.start().incarnation()).isEqualTo("0b0e8c1e-55c2-4a53-9d0c-6f1f4a7c2e10");
    assertThat(node.awaitEnd(11))
        .isEqualTo(new TaskReport(11L, Outcome.EXITED, 3, true, Map.of(), "", 0L));
    assertThat(node.awaitOutput(11, LogStream.STDOUT)).isEqualTo("two\n");
    assertThat(node.awaitEnd(12))
        .isEqualTo(
            new TaskReport(
                12L, Outcome.LOST, null, true, Map.of("http", 20_417), "the node was restarted", 0L));
    assertThat(node.awaitEnd(13).getOutcome()).isEqualTo(Outcome.OUT_OF_MEMORY);
    assertThat(node.awaitEnd(13).getMessage()).startsWith("it used 70Mi");
    assertThat(node.reports(10)).isEmpty();
    assertThat(node.heartbeats().get(0).getSequence()).isGreaterThan(5L << 36);
  }

  @Test
  void writesWhatVersion1Holds() throws IOException {
    Path attempt = VERSION_1.resolve("attempts/12/attempt.json");
    Path identity = VERSION_1.resolve("node.json");

    assertThat(VersionedJson.write(VersionedJson.read(attempt, AttemptRecord.class)))
        .isEqualTo(Files.readString(attempt));
    assertThat(VersionedJson.write(VersionedJson.read(identity, DataDirectory.Identity.class)))
        .isEqualTo(Files.readString(identity));
    copyFixture();
    String incarnation = VersionedJson.read(identity, DataDirectory.Identity.class).incarnation();
    String bootId = VersionedJson.read(attempt, AttemptRecord.class).bootId();
    try (Lease lease = new Lease(node.data.resolve("lease"), incarnation, bootId)) {
      assertThat(lease.hasLapsed(1_000, 91_249)).isFalse();
      assertThat(lease.hasLapsed(1_000, 91_250)).isTrue();
    }
  }

  @Test
  void refusesANewerVersionAndLeavesItAsItWas() throws IOException {
    copyFixture();
    edit("node.json", "fixture", node.name);
    for (String file : List.of("attempts/12/attempt.json", "node.json")) {
      edit(file, "\"version\":1", "\"version\":2");
      String before = Files.readString(node.data.resolve(file));

      assertThatThrownBy(node::start)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining(file + " has format version 2, and this agent reads up to 1");
      assertThat(node.data.resolve(file)).hasContent(before);
    }
  }

  @Test
  void refusesADamagedIdentityAndAnotherNodesTasks() throws IOException {
    copyFixture();
    assertThatThrownBy(node::start)
        .hasMessageContaining("has tasks of node fixture in pool default");
    Files.writeString(node.data.resolve("node.json"), "{\"vers");
    assertThatThrownBy(node::start).hasMessageContaining("node.json is damaged");
  }

  @Test
  void eachDirectoryIsAnIncarnationAndHasOneAgent() throws IOException {
    String first;
    try (DataDirectory data = DataDirectory.open(node.data, "default", "n", USER);
        DataDirectory other =
            DataDirectory.open(node.directory.resolve("other"), "default", "n", USER)) {
      first = data.identity().incarnation();
      assertThat(other.identity().incarnation()).isNotEqualTo(first);
      assertThatThrownBy(() -> DataDirectory.open(node.data, "default", "n", USER))
          .hasMessageContaining("another agent is using");
    }
    try (DataDirectory again = DataDirectory.open(node.data, "default", "n", USER)) {
      assertThat(again.identity().incarnation()).isEqualTo(first);
    }
  }

  @Test
  void passesOverDamagedStatusLines() throws IOException {
    Files.writeString(
        node.directory.resolve("status"),
        "started 1\n\0\0\nstopping WHAT 5\nhealthy true\nexited 1");
    AttemptStatus status = new AttemptFiles(1, node.directory, USER).readStatus();

    assertThat(status.healthy()).isTrue();
    assertThat(status.started()).isNull();
    assertThat(status.exitCode()).isNull();
  }
}
