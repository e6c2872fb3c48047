package dev.berth.agent;

import static dev.berth.agent.TestNode.execute;
import static dev.berth.agent.TestNode.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Launches that fail through the node, and not through the job. */
class FitnessTest extends OnNode {
  private void assertNodeFault(long id, String cause) {
    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.LOST);
    assertThat(end.getNodeFault()).isTrue();
    assertThat(end.getExitCode()).isNull();
    assertThat(end.getMessage()).contains(cause);
  }

  private String nextUnfit() {
    return node.nextHeartbeat(heartbeat -> heartbeat.getUnfit() != null).getUnfit();
  }

  private void assertRecovers() {
    node.nextHeartbeat(heartbeat -> heartbeat.getUnfit() == null);
    assertThat(node.run(shell("echo back"))).isEqualTo("back\n");
  }

  @Test
  void aNodeWithAFullDiskSaysSoFromItsFirstHeartbeat() {
    node.start(settings -> settings.minFreeBytes(1L << 60));

    assertNodeFault(node.place(node.held("echo >ran", ":")), "disk is full");
    assertThat(node.heartbeats().get(0).getUnfit()).contains("disk is full", node.data.toString());
    assertThat(node.read("ran")).isEmpty();
  }

  @Test
  void goesOnThroughADiskThatReallyFillsUp() throws IOException {
    node.startProcess(node.onSmallDisk());
    long bystander = node.place(node.held("echo $$ >>pids", "exit 0"));
    node.awaitPids(1);

    long filler = node.place(shell("head -c 2000000 /dev/zero >big 2>&-"));
    assertThat(node.awaitEnd(filler).getMessage()).contains("disk is full");
    assertThat(nextUnfit()).contains("disk is full");
    assertNodeFault(node.place(shell("true")), "disk is full");
    node.release();
    assertThat(node.awaitEnd(bystander).getExitCode()).isZero();

    node.acknowledge(filler);
    assertRecovers();
  }

  @ParameterizedTest
  @ValueSource(strings = {"attempts", "lease"})
  void aNodeWhoseFilesWereRemovedTakesNoWork(String file) throws Exception {
    node.start();
    execute("rm", "-r", node.data.resolve(file).toString());

    assertNodeFault(node.place(shell("true")), "were removed");
    assertThat(nextUnfit()).contains("restart");
  }

  @Test
  void aNodeWhoseTasksCannotReachTheirDirectoriesIsUnfitUntilTheyCan() throws IOException {
    node.admitOthers();
    node.start(settings -> settings.runAs("nobody"));
    Files.setPosixFilePermissions(node.directory, PosixFilePermissions.fromString("rwx------"));

    assertNodeFault(node.place(shell("true")), "a trial task failed");
    assertThat(nextUnfit()).contains(node.data.toString());
    node.admitOthers();
    assertRecovers();
  }

  @Test
  void aTaskCannotPassItsOwnFailureOffAsTheNodes() {
    node.start();
    TaskReport end = node.awaitEnd(node.place(shell("echo 'setpriv: no such user' >&2; exit 1")));

    assertThat(end.getOutcome()).isEqualTo(Outcome.EXITED);
    assertThat(node.heartbeats()).allMatch(heartbeat -> heartbeat.getUnfit() == null);
  }

  @Test
  void portsThatAreAllTakenAreTheNodesFaultAndTooManyAreTheJobs() {
    node.start(settings -> settings.ports("19990-19991"));
    long tooMany = node.place(shell("true").setPorts(List.of("a", "b")));
    node.place(node.held(":", ":").setPorts(List.of("a")));

    assertNodeFault(
        node.place(shell("true").setPorts(List.of("a"))), "no port from 19990 to 19991");
    assertThat(node.awaitEnd(tooMany).getOutcome()).isEqualTo(Outcome.START_FAILED);
    assertThat(node.heartbeats()).allMatch(heartbeat -> heartbeat.getUnfit() == null);
  }

  @Test
  void noGpuIsGivenAgainUnderAnotherNumberAfterARestart() throws IOException {
    node.start(Map.of("CUDA_VISIBLE_DEVICES", "1"), driver -> driver);
    node.place(node.placement(node.held("echo $$ >>pids", ":")).setGpuDevices(List.of(0)));
    node.awaitPids(1);
    node.closeAgent();
    node.start(Map.of("CUDA_VISIBLE_DEVICES", "0,1"), driver -> driver);

    assertNodeFault(node.place(node.placement(shell("true")).setGpuDevices(List.of(1))), "GPU");
    assertThat(nextUnfit()).contains("CUDA_VISIBLE_DEVICES");
    node.release();
    assertRecovers();
  }
}
