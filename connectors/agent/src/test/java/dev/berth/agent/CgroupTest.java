package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CgroupTest extends OnNode {
  private static final long MIB = 1 << 20;

  /** Holds 64 MiB for a few milliseconds, which no look at /proc would see twice. */
  private static final String SPIKE = "dd if=/dev/zero of=/dev/null bs=64M count=1";

  @BeforeEach
  void start() {
    node.start(settings -> settings.maxProcesses(20));
    node.requireCgroups();
  }

  @Test
  void killsABriefSpikeThoughTheShellAboveItWouldSucceed() {
    TaskReport end =
        node.awaitEnd(
            node.place(shell(SPIKE + "; exit 0").setResources(Map.of("memory", 32 * MIB))));
    assertThat(end.getOutcome()).isEqualTo(Outcome.OUT_OF_MEMORY);
    assertThat(end.getMessage()).contains("asked for 32Mi");
  }

  @Test
  void stopsAServiceOfWhichOneProcessWasKilled() {
    assertThat(
            node.awaitEnd(
                    node.place(
                        shell(SPIKE + "; sleep 600").setResources(Map.of("memory", 32 * MIB))))
                .getOutcome())
        .isEqualTo(Outcome.OUT_OF_MEMORY);
  }

  @Test
  void thePeakHasTheSpikeAndNoCachedFile() throws IOException {
    assumeTrue(
        !Files.getFileStore(node.directory).type().equals("tmpfs"), "files in memory do count");
    long spike = node.place(shell(SPIKE).setResources(Map.of("memory", 128 * MIB)));
    long writer = node.place(shell("head -c 64M /dev/zero >file"));
    assertThat(node.awaitEnd(spike).getUsage().getPeakMemory()).isBetween(60 * MIB, 72 * MIB);
    assertThat(node.awaitEnd(writer).getUsage().getPeakMemory()).isLessThan(16 * MIB);
  }

  @Test
  void aCeilingOfAQuarterCoreStretchesOneSecondOfCpuToFour() {
    node.closeAgent();
    node.start(settings -> settings.cpuLimit(true));
    String burn =
        "read from _ </proc/uptime; (ulimit -t 1; while :; do :; done); read to _ </proc/uptime; echo $from $to";
    long id = node.place(shell(burn).setResources(Map.of("cpu", 250L)));
    node.awaitReport(id, report -> true);
    Cgroup group = groupOf(id);
    assertThat(
            Path.of(
                group.directories().get(group.isV2() ? 0 : 1),
                group.isV2() ? "cpu.max" : "cpu.cfs_quota_us"))
        .content()
        .matches("25000( 100000)?\n");
    String[] times = node.awaitOutput(id, LogStream.STDOUT).strip().split(" ", 2);
    double cpuSeconds = node.awaitEnd(id).getUsage().getCpuSeconds();
    assertThat(cpuSeconds).isGreaterThan(0.5);
    assertThat(cpuSeconds / (Double.parseDouble(times[1]) - Double.parseDouble(times[0])))
        .isLessThan(0.28);
  }

  @Test
  void aDaemonThatClearsItsEnvironmentDiesWithItsTaskAndTheGroupGoes() {
    long id =
        node.place(
            shell(
                    "(setsid env -i sh -c 'sleep 600 & echo $! >>pids' &); until [ -s pids ]; do sleep 0.01; done")
                .setWorkdir(node.directory.toString()));
    assertThat(node.awaitEnd(id).getExitCode()).isZero();
    assertThat(node.awaitPids(1)).noneMatch(TestNode::lives);
    until(() -> groupOf(id).directories().stream().noneMatch(path -> Files.exists(Path.of(path))));
  }

  @Test
  void boundsTheNumberOfProcesses() {
    assertThat(node.run(shell("while :; do sleep 600 & echo; done")).length()).isEqualTo(19);
  }

  @Test
  void theNextAgentLearnsOfAKillThatNoAgentSaw() throws IOException {
    long id =
        node.place(
            node.held("echo $$ >>pids", "exec " + SPIKE).setResources(Map.of("memory", 32 * MIB)));
    long pid = node.awaitPids(1).get(0);
    node.closeAgent();
    node.release();
    until(() -> !lives(pid));
    node.start();
    assertThat(node.awaitEnd(id).getOutcome()).isEqualTo(Outcome.OUT_OF_MEMORY);
  }

  private Cgroup groupOf(long id) {
    try {
      return Cgroup.at(
          RecordedAttempt.read(new AttemptFiles(id, node.attempt(id))).record().cgroup());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
