package dev.berth.agent;

import static net.javacrumbs.jsonunit.assertj.JsonAssertions.assertThatJson;
import static net.javacrumbs.jsonunit.core.Option.IGNORING_EXTRA_FIELDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.LeaseFile;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the directory of each release, and compares with what that release's agent made of it. */
class StoredFormatTest extends OnNode {
  private static final TaskAccounts USER = new TaskAccounts(null, true, false, 0, Map.of());
  private static final String FIRST_RELEASE = "0.1.0";

  /** Returns the frozen views. The directory is from another boot, and of the node "worker". */
  private JsonNode unpack(String release) throws IOException {
    Path fixture = Path.of(System.getProperty("berth.root"), "fixtures", release, "agent");
    String archive = fixture.resolve("directory.tar.gz").toString();
    Process tar =
        new ProcessBuilder("tar", "-xzf", archive, "--no-same-owner", "--strip-components=1")
            .directory(Files.createDirectories(node.data).toFile())
            .start();
    assertThat(tar.onExit().join().exitValue()).isZero();
    return new ObjectMapper().readTree(fixture.resolve("views.json").toFile());
  }

  private static DataDirectory open(Path path) throws IOException {
    return DataDirectory.open(path, "default", "n", USER, false);
  }

  /** The placement that a recorded attempt had, as a scheduler writes it again. */
  private Placement.Builder placementOf(long attemptId) throws IOException {
    AttemptRecord record =
        RecordedAttempt.read(new AttemptFiles(attemptId, node.attempt(attemptId))).record();
    return node.placement(TestNode.shell("echo launched"))
        .setAttemptId(attemptId)
        .setJob(record.job())
        .setJobId(record.jobId())
        .setInstance(record.instance())
        .setPlacedMs(60_000);
  }

  private void edit(String file, String from, String to) throws IOException {
    Path path = node.data.resolve(file);
    Files.writeString(path, Files.readString(path).replace(from, to));
  }

  @ParameterizedTest
  @ValueSource(strings = FIRST_RELEASE)
  void anAgentTakesOverAReleasedDirectoryFromAnEarlierBoot(String release) throws IOException {
    JsonNode frozen = unpack(release);
    edit("node.json", "worker", node.name);

    assertThat(node.start().incarnation()).isEqualTo(frozen.get("incarnation").asText());

    List<Long> attemptIds = new ArrayList<>();
    for (JsonNode attempt : frozen.get("attempts")) {
      long id = attempt.get("report").get("attemptId").asLong();
      attemptIds.add(id);
      node.place(placementOf(id));
      assertThatJson(node.awaitEnd(id).toString())
          .when(IGNORING_EXTRA_FIELDS)
          .isEqualTo(attempt.get("report").toString());
      for (LogStream stream : List.of(LogStream.STDOUT, LogStream.STDERR)) {
        assertThat(node.awaitOutput(id, stream)).isEqualTo(attempt.get(stream.name()).asText());
      }
    }
    assertThat(node.heartbeats().stream().flatMap(heartbeat -> heartbeat.getReports().stream()))
        .extracting(TaskReport::getAttemptId)
        .hasSameElementsAs(attemptIds);
    assertThat(node.heartbeats().get(0).getSequence())
        .isGreaterThanOrEqualTo(frozen.get("firstSequence").asLong());
  }

  @Test
  void aReleasedEndIsGivenToNoOtherJobAndToNoLaterPlacement() throws IOException {
    unpack(FIRST_RELEASE);
    edit("node.json", "worker", node.name);
    edit("attempts/14/status", "closed\n", "");
    Files.setLastModifiedTime(node.attempt(18).resolve("status"), FileTime.fromMillis(1_000));
    node.start();

    node.place(placementOf(14).setJob("another"));
    node.place(placementOf(18));

    for (long id : List.of(14L, 18L)) {
      assertThat(node.awaitEnd(id))
          .extracting(TaskReport::getOutcome, TaskReport::getPlacedMs)
          .containsExactly(Outcome.LOST, 60_000L);
      node.nextHeartbeat(heartbeat -> true);
      assertThat(node.reports(id)).allMatch(report -> report.getExitCode() == null);
    }
  }

  @Test
  void aReleasedLeaseCountsInItsOwnBootAlone() throws IOException {
    unpack(FIRST_RELEASE);
    Path file = node.data.resolve("lease");
    List<String> words = List.of(Files.readString(file).strip().split(" +"));
    long renewedMs = Long.parseLong(words.get(2));

    try (LeaseFile restarted = new LeaseFile(file, words.get(0), words.get(1));
        LeaseFile rebooted = new LeaseFile(file, words.get(0), "next")) {
      assertThat(restarted.found()).hasValue(renewedMs);
      assertThat(rebooted.found()).isEmpty();
    }
  }

  @Test
  void adoptsATaskThatAReleasedSupervisorStillRuns() throws Exception {
    unpack(FIRST_RELEASE);
    edit("node.json", "worker", node.name);
    AttemptRecord record = RecordedAttempt.read(new AttemptFiles(12, node.attempt(12))).record();
    edit("attempts/12/attempt.json", record.bootId(), Linux.bootId());
    // As in that release, the task appends to its files itself, and no relay stands between.
    String supervisor =
        """
        rm -f 12/shipped 12/stdout
        setsid sh -c 'until [ -e "$0/go" ]; do sleep 0.05; done; echo done; exit 6' "$0" >>12/stdout &
        echo "started $! $(cut -d' ' -f22 /proc/$!/stat) $$" >12/status
        echo $! >"$0/pids"
        wait $!
        echo "exited $?" >>12/status
        """;
    new ProcessBuilder("sh", "-c", supervisor, node.directory.toString())
        .directory(node.data.resolve("attempts").toFile())
        .start();
    node.awaitPids(1);

    node.start();
    node.place(placementOf(12));
    assertThat(node.awaitReport(12, report -> true).getOutcome()).isNull();
    node.release();

    assertThat(node.awaitEnd(12).getExitCode()).isEqualTo(6);
    assertThat(node.awaitOutput(12, LogStream.STDOUT)).isEqualTo("done\n");
  }

  @Test
  void refusesANewerVersionAndLeavesItAsItWas() throws IOException {
    unpack(FIRST_RELEASE);
    edit("node.json", "worker", node.name);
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
    unpack(FIRST_RELEASE);
    assertThatThrownBy(node::start)
        .hasMessageContaining("has tasks of node worker in pool default");
    Files.writeString(node.data.resolve("node.json"), "{\"vers");
    assertThatThrownBy(node::start).hasMessageContaining("node.json is damaged");
  }

  @Test
  void eachDirectoryIsAnIncarnationAndHasOneAgent() throws IOException {
    String first;
    try (DataDirectory data = open(node.data);
        DataDirectory other = open(node.directory.resolve("other"))) {
      first = data.identity().incarnation();
      assertThat(other.identity().incarnation()).isNotEqualTo(first);
      assertThatThrownBy(() -> open(node.data)).hasMessageContaining("another agent is using");
    }
    try (DataDirectory again = open(node.data)) {
      assertThat(again.identity().incarnation()).isEqualTo(first);
    }
  }

  @Test
  void passesOverDamagedStatusLines() throws IOException {
    Files.writeString(
        node.directory.resolve("status"),
        "started 1\n\0\0\nstopping WHAT 5\nhealthy true\nexited 1");
    AttemptStatus status = new AttemptFiles(1, node.directory).readStatus();

    assertThat(status.healthy()).isTrue();
    assertThat(status.started()).isNull();
    assertThat(status.exitCode()).isNull();
  }
}
