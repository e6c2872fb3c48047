package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.signal;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.agent.node.ProcessStat;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestartTest extends OnNode {
  @Test
  void tasksOutliveKillAndTheirExitCodesAndOutputAreRecovered() throws Exception {
    Process agent = node.startProcess();
    long ends = node.place(node.held("echo $$ >>pids; echo before", "echo after; exit 7"));
    long endsPid = node.awaitPids(1).get(0);
    long stays =
        node.place(shell("echo $$ >>pids; exec sleep 600").setWorkdir(node.directory.toString()));
    long staysPid = node.awaitPids(2).get(1);
    until(() -> Files.exists(node.attempt(ends).resolve("shipped")));
    assertThatThrownBy(node::start).hasMessageContaining("another agent is using");

    signal("KILL", -agent.pid());
    agent.waitFor();
    node.release();
    until(() -> !lives(endsPid));
    node.start();

    assertThat(node.awaitEnd(ends).getOutcome()).isEqualTo(Outcome.EXITED);
    assertThat(node.awaitEnd(ends).getExitCode()).isEqualTo(7);
    assertThat(node.awaitOutput(ends, LogStream.STDOUT)).isEqualTo("before\nafter\n");
    assertThat(lives(staysPid)).isTrue();
    node.stop(stays);
    assertThat(node.awaitEnd(stays).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(node.awaitPids(2)).hasSize(2).noneMatch(TestNode::lives);
    assertThat(node.heartbeats())
        .extracting(Heartbeat::getSequence)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(node.heartbeats().stream().map(Heartbeat::getIncarnation).distinct()).hasSize(1);
  }

  @Test
  void tasksOutliveCtrlCAndGetNoneOfTheAgentsSecrets() throws Exception {
    Process agent = node.startProcess();
    long id = node.place(node.held("env; cat /proc/$PPID/environ; echo $$ >>pids", "exit 0"));
    node.awaitPids(1);

    signal("INT", -agent.pid());
    // A JVM that was started with INT ignored stays.
    agent.getOutputStream().close();
    agent.waitFor();
    node.start();
    node.release();

    assertThat(node.awaitEnd(id).getExitCode()).isZero();
    assertThat(node.awaitOutput(id, LogStream.STDOUT))
        .contains("PATH=")
        .doesNotContain("not-for-tasks");
  }

  @Test
  void readsItsPlacementsToTheEndBeforeActing() {
    node.start();
    node.closeAgent();
    long gone = node.place(node.held("echo >>ran", ":"));
    node.acknowledge(gone);
    long stopped = node.place(node.held("echo >>ran", ":"));
    node.stop(stopped);
    long foreign = node.place(node.placement(node.held("echo >>ran", ":")).setIncarnation("other"));
    node.start();

    assertThat(node.awaitEnd(stopped).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(node.run(shell("echo later"))).isEqualTo("later\n");
    assertThat(node.read("ran")).isEmpty();
    assertThat(List.of(gone, foreign)).allMatch(id -> node.reports(id).isEmpty());
  }

  @Test
  void neverLaunchesAnAttemptThatWasRecordedOrClosed() throws IOException {
    node.start();
    long closed = node.place(shell("true"));
    node.finish(closed);
    node.closeAgent();
    node.place(node.placement(node.held("echo >>ran", ":")).setAttemptId(closed));
    long recorded = node.place(node.held("echo >>ran", ":"));
    Files.createDirectory(node.attempt(recorded));
    node.start();

    assertThat(node.awaitEnd(recorded).getOutcome()).isEqualTo(Outcome.LOST);
    node.awaitReport(closed, report -> report.getOutcome() == Outcome.LOST);
    assertThat(node.read("ran")).isEmpty();
  }

  @Test
  void doesNotAdoptAProcessThatOnlyHasTheSameId() throws Exception {
    node.start();
    long reused = node.place(shell("true"));
    node.awaitOutput(reused, LogStream.STDOUT);
    node.closeAgent();
    Process stranger = new ProcessBuilder("setsid", "sleep", "600").start();
    try {
      long earlier = ProcessStat.read(stranger.pid()).startTicks() - 1;
      Files.writeString(
          node.attempt(reused).resolve("status"),
          "started %d %d %d\n".formatted(stranger.pid(), earlier, stranger.pid()));
      node.start();

      node.awaitReport(reused, report -> report.getOutcome() == Outcome.LOST);
      assertThat(stranger.isAlive()).isTrue();
    } finally {
      stranger.destroyForcibly();
    }
  }

  @Test
  void aTaskWhoseSupervisorWasKilledIsLostWhenItEnds() throws Exception {
    node.start();
    long id = node.place(node.held("echo $PPID >>pids", ":"));
    signal("KILL", node.awaitPids(1).get(0));
    node.release();

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.LOST);
    assertThat(node.awaitEnd(id).getMessage()).contains("supervisor");
  }
}
