package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.signal;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DisconnectTest extends OnNode {
  /** Long enough that a healthy agent on a loaded machine keeps it. */
  private static final long LEASE_MS = 3_000;

  private long placeLeased(TaskSpec.Builder task) {
    node.nextHeartbeat(heartbeat -> !heartbeat.getComplete());
    return node.place(node.placement(task.setStopGraceMs(300)).setDisconnectAfterMs(LEASE_MS));
  }

  @Test
  void aDeadAgentsTaskIsStoppedThoughItIgnoresTerm() throws Exception {
    Process agent = node.startProcess();
    long leased = placeLeased(node.held("trap '' TERM; " + StopTest.FAMILY, ":"));
    List<Long> family = node.awaitPids(5);
    long kept = node.place(node.held("echo $$ >>pids", ":"));
    long keptPid = node.awaitPids(6).get(5);

    agent.destroyForcibly().waitFor();
    long stale =
        node.place(node.placement(node.held("echo >>ran", ":")).setDisconnectAfterMs(LEASE_MS));
    until(() -> family.stream().noneMatch(TestNode::lives));
    node.start();

    assertThat(node.awaitEnd(leased).getOutcome()).isEqualTo(Outcome.DISCONNECTED);
    assertThat(node.awaitEnd(leased).getMessage()).contains("no heartbeat for 3s");
    assertThat(node.awaitEnd(stale).getOutcome()).isEqualTo(Outcome.DISCONNECTED);
    assertThat(node.read("ran")).isEmpty();
    assertThat(lives(keptPid)).isTrue();
    assertThat(node.reports(kept)).allMatch(report -> report.getOutcome() == null);
  }

  @Test
  void aTaskRunsWhileHeartbeatsAreDeliveredAndStopsWhenTheAgentFreezes() throws Exception {
    Process agent = node.startProcess();
    long id = placeLeased(node.held("echo $$ >>pids", ":"));
    long pid = node.awaitPids(1).get(0);
    long startedMs = Host.uptimeMs();
    node.nextHeartbeat(heartbeat -> Host.uptimeMs() > startedMs + LEASE_MS + 500);
    assertThat(lives(pid)).isTrue();

    signal("STOP", agent.pid());
    until(() -> !lives(pid));
    signal("CONT", agent.pid());

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.DISCONNECTED);
    assertThat(node.awaitEnd(id).getExitCode()).isIn(143, 137);
    assertThat(node.awaitEnd(placeLeased(shell("true"))).getOutcome()).isEqualTo(Outcome.EXITED);
  }

  @Test
  void aLeaseCountsFromTheSendingAndRemembersItsLapses() throws IOException {
    Path file = node.directory.resolve("lease");
    try (Lease lease = new Lease(file, "one", "boot")) {
      lease.renew(1_000, 1_900, 50_000);
      assertThat(lease.hasLapsed(3_000, 3_999)).isFalse();
      assertThat(lease.hasLapsed(3_000, 4_000)).isTrue();
      lease.renew(5_000, 5_100, 54_000);
      lease.renew(6_000, 6_100, 55_000);
      assertThat(lease.hasHeldSince(52_000, 3_000, 6_200)).isFalse();
      assertThat(lease.hasHeldSince(52_000, 10_000, 6_200)).isTrue();
      assertThat(lease.hasHeldSince(54_000, 3_000, 6_200)).isTrue();
    }
    try (Lease restarted = new Lease(file, "one", "boot");
        Lease rebooted = new Lease(file, "one", "next")) {
      assertThat(restarted.hasLapsed(3_000, 7_000)).isFalse();
      assertThat(rebooted.hasLapsed(3_000, 7_000)).isTrue();
    }
  }
}
