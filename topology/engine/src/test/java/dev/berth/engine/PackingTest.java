package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PackingTest {
  private final Bench bench = new Bench();

  @Test
  void theFirstSharesOfGpusLeaveWholeDevicesFree() {
    bench.join("g1", 64, 8, Map.of());
    bench.apply("{type: service, instances: 7, resources: {gpu: 400m}, command: serve}");

    assertThat(bench.engine.nodes().get(0).getGpuUsed())
        .containsExactly(800, 800, 800, 400, 0, 0, 0, 0);
  }

  @Test
  void workWithoutGpusLeavesTheCpuThatGpuWorkWillNeed() {
    bench.join("g1", 8, 2, Map.of());
    bench.join("g2", 16, 2, Map.of());
    bench.apply("{name: seen, resources: {cpu: 4, gpu: 1}, command: work}");
    bench.beat(bench.placements.get(1L).getNode(), Bench.ended(1, Outcome.EXITED, 0));

    bench.apply("{name: plain, resources: {cpu: 6}, command: work}");

    assertThat(bench.placements.get(2L).getNode()).isEqualTo("g2");
  }
}
