package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StepBudgetTest {
  @Test
  void onePassPlacesOnlySomeMegabytesOfLargeTasks() {
    Bench bench = new Bench();
    bench.join("n1", 1_000);
    String job =
        "{name: big, instances: 1000, command: work, env: {A: " + "x".repeat(100_000) + "}}";
    bench.engine.apply(bench.applying(job).build(), bench.nowMs);

    assertThat(bench.engine.pass()).isTrue();
    assertThat(bench.placements).hasSizeBetween(1, 100);
    bench.settle();
    assertThat(bench.placements).hasSize(1_000);
  }
}
