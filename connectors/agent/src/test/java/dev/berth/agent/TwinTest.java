package dev.berth.agent;

import static dev.berth.agent.TestNode.execute;
import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.LogChunk;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A data directory with a running task is copied, touched, rebooted or removed. */
class TwinTest extends OnNode {
  private String original;
  private long id;
  private long pid;

  @BeforeEach
  void run() {
    original = node.start().incarnation();
    id = node.place(node.placement(node.held("echo $$ >>pids", ":")).setPlacedMs(100));
    pid = node.awaitPids(1).get(0);
  }

  private Path copy() throws Exception {
    Path copy = node.directory.resolve("copy");
    execute("cp", "-a", node.data.toString(), copy.toString());
    return copy;
  }

  private static void edit(Path file, String regex, String replacement) throws IOException {
    Files.writeString(file, Files.readString(file).replaceAll(regex, replacement));
  }

  @ParameterizedTest(name = "with its place noted: {0}")
  @ValueSource(booleans = {true, false})
  void aCopyLaunchesNothingAndLeavesTheOriginalsTasksAlone(boolean noted) throws Exception {
    Path copy = copy();
    if (!noted) {
      edit(copy.resolve("node.json"), ",\"place\":\"[^\"]*\"", "");
    }
    node.startTwin(copy, settings -> settings).close();

    try (Agent twin = node.startTwin(copy, settings -> settings)) {
      Heartbeat heartbeat = node.nextHeartbeat(beat -> !beat.getIncarnation().equals(original));
      assertThat(heartbeat.getSucceeds()).isEqualTo(original);
      assertThat(heartbeat.getReports())
          .extracting(TaskReport::getOutcome)
          .containsExactly(Outcome.LOST);
      long next = node.place(shell("true"));
      node.awaitEnd(next);
      twin.stopTasks();
      assertThat(copy.resolve("attempts/" + next)).doesNotExist();
    }
    assertThat(lives(pid)).isTrue();
    assertThat(node.chunks(id)).noneMatch(LogChunk::getLast);
  }

  @Test
  void aCopyBesideItsOwnKafkaKeepsTheIncarnationButNotTheTasks() throws Exception {
    try (Agent twin = node.startTwin(copy(), settings -> settings.besideKafka(true))) {
      assertThat(twin.incarnation()).isEqualTo(original);
      assertThat(node.awaitEnd(id).getMessage()).contains("copied");
      twin.stopTasks();
    }
    assertThat(lives(pid)).isTrue();
  }

  @Test
  void aChangeOfOwnerOrRightsStopsNothingAndOthersAreShutOutAgain() throws Exception {
    node.closeAgent();
    execute("chmod", "-R", "a+rX", node.data.toString());

    assertThat(node.start().incarnation()).isEqualTo(original);
    for (Path path : List.of(node.data, node.data.resolve("attempts"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .isEqualTo("rwx------");
    }
    node.release();
    assertThat(node.awaitEnd(id).getExitCode()).isZero();
  }

  @Test
  void afterARebootAnHeirReportsTheEndsThatWereRecorded() throws Exception {
    node.closeAgent();
    node.release();
    until(() -> Files.readString(node.attempt(id).resolve("status")).contains("exited"));
    edit(node.data.resolve("node.json"), Linux.bootId(), "earlier");
    edit(node.attempt(id).resolve("attempt.json"), Linux.bootId(), "earlier");

    assertThat(node.start().incarnation()).isNotEqualTo(original);
    assertThat(node.awaitEnd(id).getExitCode()).isZero();
    assertThat(node.nextHeartbeat(heartbeat -> true).getSucceeds()).isEqualTo(original);
  }

  @ParameterizedTest(name = "without attempts/1/{0}")
  @ValueSource(strings = {"", "attempt.json", "status"})
  void aTaskWhoseRecordsWereRemovedIsStoppedAndNotLaunchedAgain(String file) throws Exception {
    node.awaitReport(id, report -> true);
    node.closeAgent();
    execute("rm", "-r", node.attempt(id).resolve(file).toString());

    node.start();

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.LOST);
    until(() -> !lives(pid));
    assertThat(node.awaitPids(1)).containsExactly(pid);
  }

  @Test
  void aBackupThatIsRestoredInPlaceLaunchesNothingAgainAndKeepsSequencesRising() throws Exception {
    node.awaitReport(id, report -> true);
    Path backup = copy();
    node.closeAgent();
    node.start();
    long later = node.place(node.placement(node.held("echo $$ >>pids", ":")).setPlacedMs(200));
    long laterPid = node.awaitPids(2).get(1);
    node.closeAgent();
    execute("rm", "-r", node.attempt(later).toString());
    execute("cp", backup + "/closed", backup + "/node.json", node.data.toString());
    long restoredSecond = System.currentTimeMillis() / 1000;
    until(() -> System.currentTimeMillis() / 1000 > restoredSecond);

    node.start();

    assertThat(node.awaitEnd(later).getOutcome()).isEqualTo(Outcome.LOST);
    assertThat(node.awaitPids(2)).containsExactly(pid, laterPid);
    assertThat(List.of(pid, laterPid)).filteredOn(TestNode::lives).containsExactly(pid);
    assertThat(node.heartbeats()).extracting(Heartbeat::getSequence).isSorted();
  }

  @Test
  void theTasksOfARemovedDirectoryAreStoppedByTheNextAgent() throws Exception {
    long launcher = ProcessStat.read(ProcessStat.read(pid).parent()).parent();
    node.closeAgent();
    until(() -> !lives(launcher));
    execute("rm", "-rf", node.data.toString());

    node.start();

    until(() -> !lives(pid));
  }
}
