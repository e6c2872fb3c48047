package dev.berth.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.agent.driver.TaskSettings;
import dev.berth.avro.LiveUsage;
import dev.berth.avro.Usage;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UsageTest extends OnNode {
  @ParameterizedTest
  @EnumSource(names = {"AUTO", "NONE"})
  void reportsUseWhileATaskRunsAndAtItsEnd(TaskSettings.Isolation isolation) throws IOException {
    node.isolation = isolation;
    node.start();
    long id =
        node.place(
            node.held(
                "text=$(head -c 20M /dev/zero | tr '\\0' x); (ulimit -t 1; while :; do :; done)",
                ":"));
    LiveUsage live =
        node.nextHeartbeat(
                heartbeat ->
                    heartbeat.getUsage() != null
                        && heartbeat.getUsage().stream()
                            .anyMatch(
                                use ->
                                    use.getSofar().getCpuSeconds() > 0.5
                                        && use.getMemory() > 20 << 20))
            .getUsage()
            .get(0);
    assertThat(live.getAttemptId()).isEqualTo(id);
    node.release();
    Usage usage = node.awaitEnd(id).getUsage();
    assertThat(usage.getCpuSeconds()).isBetween(0.5, 5.0);
    assertThat(usage.getPeakMemory()).isBetween(20L << 20, 100L << 20);
    assertThat(node.heartbeats())
        .filteredOn(heartbeat -> heartbeat.getUsage() != null)
        .hasSizeLessThan(node.heartbeats().size() / 2);
  }
}
