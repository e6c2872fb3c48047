package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.signal;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.agent.node.Linux;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskSpec;
import dev.berth.embedded.SharedKafka;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import java.util.List;
import org.junit.jupiter.api.Test;

class DisconnectTest extends OnNode {
  /** Long enough that a healthy agent on a loaded machine keeps it. */
  private static final long LEASE_MS = 3_000;

  private long placeLeased(TaskSpec.Builder task, long graceMs) {
    node.nextHeartbeat(heartbeat -> !heartbeat.getComplete());
    return node.place(node.placement(task.setStopGraceMs(graceMs)).setDisconnectAfterMs(LEASE_MS));
  }

  @Test
  void aDeadAgentsTaskIsStoppedThoughItIgnoresTerm() throws Exception {
    Process agent = node.startProcess();
    long leased = placeLeased(node.held("trap '' TERM; " + StopTest.FAMILY, ":"), 300);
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
    long id = placeLeased(node.held("trap 'echo >saved; exit' TERM; echo $$ >>pids", ":"), 600_000);
    long pid = node.awaitPids(1).get(0);
    long startedMs = Linux.uptimeMs();
    node.nextHeartbeat(heartbeat -> Linux.uptimeMs() > startedMs + LEASE_MS + 500);
    assertThat(lives(pid)).isTrue();

    signal("STOP", pid);
    signal("STOP", agent.pid());
    until(() -> !lives(pid));
    signal("CONT", agent.pid());

    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.DISCONNECTED);
    assertThat(node.read("saved")).as("a suspended task is woken for its TERM").isEqualTo("\n");
    assertThat(node.awaitEnd(placeLeased(shell("true"), 300)).getOutcome())
        .isEqualTo(Outcome.EXITED);
  }

  @Test
  void anotherInstallationsHeartbeatsKeepNoSuchTaskAlive() {
    node.start();
    node.nextHeartbeat(heartbeat -> !heartbeat.getComplete());
    long leased =
        node.place(node.placement(node.held("echo $$ >>pids", ":")).setDisconnectAfterMs(600_000L));
    long leasedPid = node.awaitPids(1).get(0);
    node.place(node.held("echo $$ >>pids", ":"));
    long keptPid = node.awaitPids(2).get(1);
    node.closeAgent();

    Connection other =
        new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix());
    TopicSetup.create(other, 1, 1);
    node.start(other, settings -> settings);
    until(() -> !lives(leasedPid));
    node.closeAgent();
    node.start();

    assertThat(node.awaitEnd(leased).getMessage()).contains("another Kafka");
    assertThat(lives(keptPid)).isTrue();
  }
}
