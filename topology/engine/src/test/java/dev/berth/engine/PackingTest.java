package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackingTest {
  private final Bench bench = new Bench();

  @Test
  void theFirstSharesOfGpusLeaveWholeDevicesFree() {
    bench.join("g1", 64, 8, Map.of());
    bench.apply("{type: service, instances: 7, resources: {gpu: 400m}, command: serve}");

    assertThat(bench.engine.nodes().get(0).getGpuUsed())
        .containsExactly(800, 800, 800, 400, 0, 0, 0, 0);
  }

  /** The {@code arrays} benchmark at a fifth of its size: 84% of the CPU and 86% of the memory. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void jobsThatComeOneByOneFillTheNodesAndStrandNothing(long seed) {
    IntStream.range(0, 200).forEach(node -> bench.join("n" + node, 64));
    List<Integer> cpus = mixed(Map.of(1, 94, 2, 5, 4, 1), seed);
    List<Integer> memory = mixed(Map.of(1, 20, 2, 25, 4, 29, 8, 20, 16, 6), seed);
    for (int job = 0; job < 100; job++) {
      bench.apply(
          "{instances: 100, resources: {cpu: %d, memory: %dMi}, command: work}"
              .formatted(cpus.get(job), 256 * memory.get(job)));
    }

    assertThat(bench.placements.size()).isEqualTo(10_000);
  }

  private static List<Integer> mixed(Map<Integer, Integer> counts, long seed) {
    List<Integer> values = new ArrayList<>();
    new TreeMap<>(counts)
        .forEach((value, count) -> values.addAll(Collections.nCopies(count, value)));
    Collections.shuffle(values, new Random(seed + values.get(values.size() - 1)));
    return values;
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
