package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.signal;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StopTest extends OnNode {
  /**
   * Children in the group, in another group, in another session, and a daemon: five with the shell.
   */
  static final String FAMILY =
      """
      echo $$ >>pids
      member='echo $$ >>pids; exec sleep 600'
      sh -c "$member" &
      timeout 600 sh -c "$member" &
      setsid sh -c "$member" &
      (setsid sh -c "$member" &)
      :""";

  @Test
  void stopsTheWholeTreeWithTerm() {
    node.start();
    long id = node.place(node.held(FAMILY, ":").setStopGraceMs(600_000));
    List<Long> pids = node.awaitPids(5);
    node.stop(id);

    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(end.getExitCode()).isEqualTo(143);
    assertThat(pids).noneMatch(TestNode::lives);
  }

  @Test
  void wakesSuspendedProcessesSoThatTheyCanActOnTerm() throws Exception {
    node.start();
    String saver = "trap 'echo >>saved; exit' TERM; echo $$ >>pids; while :; do sleep 0.05; done";
    long id =
        node.place(
            node.held("setsid sh -c \"$SAVER\" & eval \"$SAVER\"", ":")
                .setEnv(Map.of("SAVER", saver))
                .setStopGraceMs(600_000));
    for (long pid : node.awaitPids(2)) {
      signal("STOP", pid);
    }
    node.stop(id);

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(node.read("saved")).hasLineCount(2);
  }

  @Test
  void killsATaskThatIgnoresTerm() {
    node.start();
    long id = node.place(node.held("trap '' TERM; " + FAMILY, ":").setStopGraceMs(300));
    List<Long> pids = node.awaitPids(5);
    node.stop(id);

    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(end.getExitCode()).isEqualTo(137);
    assertThat(end.getMessage()).contains("300ms after TERM");
    assertThat(pids).noneMatch(TestNode::lives);
  }

  @Test
  void aChildKeepsItsGraceWhenTheShellAboveItEnds() throws IOException {
    node.start();
    String child =
        "trap 'echo term >>signals' TERM; echo $$ >>pids; until [ -e go ]; do sleep 0.05; done";
    long id =
        node.place(
            node.held("echo $$ >>pids; sh -c \"$CHILD\"", ":")
                .setEnv(Map.of("CHILD", child))
                .setStopGraceMs(600_000));
    List<Long> pids = node.awaitPids(2);
    node.stop(id);
    until(() -> !lives(pids.get(0)) && !node.read("signals").isEmpty());
    node.nextHeartbeat(heartbeat -> true);
    node.nextHeartbeat(heartbeat -> true);

    assertThat(lives(pids.get(1))).isTrue();
    assertThat(node.reports(id)).allMatch(report -> report.getOutcome() == null);
    node.release();
    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(node.read("signals")).isEqualTo("term\n");
  }

  @Test
  void leavesNoStraysWhenTheMainProcessExits() throws IOException {
    node.start();
    long id = node.place(node.held(FAMILY, "exit 0"));
    List<Long> pids = node.awaitPids(5);
    node.release();

    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.EXITED);
    assertThat(end.getExitCode()).isZero();
    assertThat(pids).noneMatch(TestNode::lives);
  }

  @Test
  void findsADaemonThatItHasNeverSeenAmongTheTasksChildren() {
    node.start();
    String daemon = "(setsid sleep 600 & echo $! >>pids)";
    node.awaitEnd(node.place(shell(daemon).setWorkdir(node.directory.toString())));

    assertThat(node.awaitPids(1)).noneMatch(TestNode::lives);
  }

  @Test
  void anAttemptThatNeverStartedIsStoppedAndOneThatHadEndedIsNot() {
    node.start();
    long ended = node.place(shell("exit 5"));
    node.awaitEnd(ended);
    node.stop(ended);
    long never = node.place(node.placement(null));

    assertThat(node.awaitEnd(never).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(node.awaitOutput(never, LogStream.STDOUT)).isEmpty();
    node.nextHeartbeat(heartbeat -> heartbeat.getReports().size() == 2);
    assertThat(node.reports(ended)).noneMatch(report -> report.getOutcome() == Outcome.STOPPED);
  }

  @Test
  void stopsARunningAttemptAtItsTombstone() {
    node.start();
    long id = node.place(node.held("echo $$ >>pids", ":"));
    long pid = node.awaitPids(1).get(0);
    node.acknowledge(id);

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(lives(pid)).isFalse();
  }

  @Test
  void aPlacementThatCannotBeReadStopsNothing() {
    node.start();
    long id = node.place(node.held("echo $$ >>pids", ":"));
    long pid = node.awaitPids(1).get(0);
    node.closeAgent();
    // As compaction would leave it: nothing readable is known of the attempt.
    node.acknowledge(id);
    node.garble(id);
    node.start();

    node.awaitEnd(node.place(node.held("exit 0", ":")));
    assertThat(lives(pid)).isTrue();
    node.stop(id);
    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.STOPPED);
  }

  @Test
  void killsATaskOverItsMemoryAndSparesOneUnder() throws IOException {
    node.start();
    String fill = "text=$(head -c 30000000 /dev/zero | tr '\\0' x); echo $$ >>pids";
    long under = node.place(node.held(fill, ":").setResources(Map.of("memory", 1L << 30)));
    node.awaitPids(1);
    long over =
        node.place(
            node.held("(" + fill + "; sleep 600; :)", ":")
                .setResources(Map.of("memory", 20L << 20)));

    TaskReport end = node.awaitEnd(over);
    assertThat(end.getOutcome()).isEqualTo(Outcome.OUT_OF_MEMORY);
    assertThat(end.getMessage()).contains("asked for 20Mi");
    node.release();
    assertThat(node.awaitEnd(under).getOutcome()).isEqualTo(Outcome.EXITED);
  }

  @Test
  void stopTasksLeavesNoProcessAndNoFailure() {
    Agent agent = node.start();
    long id = node.place(node.held(FAMILY, ":"));
    List<Long> pids = node.awaitPids(5);
    agent.stopTasks();

    assertThat(pids).noneMatch(TestNode::lives);
    node.closeAgent();
    node.start();
    node.nextHeartbeat(heartbeat -> !heartbeat.getReports().isEmpty());
    assertThat(node.reports(id))
        .extracting(TaskReport::getOutcome)
        .containsOnly(null, Outcome.LOST);
  }
}
