package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Placement;
import org.junit.jupiter.api.Test;

/** The shortcuts that a pass takes through a long backlog must not change who starts. */
class BacklogTest {
  private final Bench bench = new Bench();

  @Test
  void workThatFitsIsFoundBehindManyThatDoNotAndStartsInFairOrder() {
    bench.join("n1", 8);
    bench.apply("{name: web, type: service, resources: {cpu: 4}, command: serve}");
    for (int i = 0; i < 600; i++) {
      bench.engine.apply(
          bench.applying("{user: u" + i % 2 + ", resources: {cpu: 5}, command: work}").build(),
          bench.nowMs);
    }
    bench.engine.apply(
        bench.applying("{name: a, user: u0, instances: 9, command: work}").build(), bench.nowMs);
    bench.engine.apply(bench.applying("{name: b, user: u1, command: work}").build(), bench.nowMs);
    bench.engine.apply(
        bench.applying("{name: c, user: u1, instances: 9, command: work}").build(), bench.nowMs);
    bench.settle();

    assertThat(bench.placements.values())
        .extracting(Placement::getJob)
        .containsExactly("web", "a", "b", "a", "c");
  }
}
