package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RepeatsTest {
  private final Bench bench = new Bench();

  @Test
  void placementsAreWrittenAgainAsTheyWereThoughTheirJobsHaveChanged() {
    bench.join("gone", 1);
    bench.apply("{name: orphan, constraints: [node = gone], command: work}");
    bench.join("n1", 6);
    bench.waitSeconds(31, "n1");
    bench.apply("{name: web, type: service, command: serve}");
    bench.apply("{name: web, type: service, instances: 2, command: serve}");
    bench.apply("{name: stopped, command: work}");
    bench.send(bench.changing("stopped", Action.CANCEL, null));
    bench.apply("{name: gang, instances: 5, gang: {min: 2}, command: work}");
    bench.beat("n1", Bench.ended(5, Outcome.EXITED, 0));
    Map<Long, Placement> written = Map.copyOf(bench.placements);
    assertThat(written).containsOnlyKeys(1L, 2L, 3L, 4L, 6L, 7L, 8L);
    bench.open();
    bench.settle();
    int events = bench.events.size();
    int writes = bench.state.writes;

    bench.placements.clear();
    bench.engine.repeatPlacements();
    bench.settle();

    assertThat(bench.placements).isEqualTo(written);
    assertThat(bench.events).hasSize(events);
    assertThat(bench.state.writes).isEqualTo(writes);
  }

  @Test
  void manyPlacementsTakeSeveralCallsAndAnEndedOneIsLeftOut() {
    bench.join("n1", 3_000);
    bench.apply("{instances: 3000, command: work}");
    bench.placements.clear();

    bench.engine.repeatPlacements();
    assertThat(bench.engine.publishStatus()).isTrue();
    assertThat(bench.placements).hasSizeBetween(1, 2_000);
    bench.beat("n1", Bench.ended(3_000, Outcome.EXITED, 0));

    assertThat(bench.placements).hasSize(2_999).doesNotContainKey(3_000L);
  }

  @Test
  void whatAGangWasToldIsKeptOnlyWhileAMemberLives() {
    bench.join("n1", 2);
    bench.apply("{instances: 2, gang: {}, command: work}");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    bench.open();
    assertThat(bench.state.entries).containsKey("peers/1");

    bench.beat("n1", Bench.ended(2, Outcome.EXITED, 0));

    assertThat(bench.state.entries).doesNotContainKey("peers/1");
  }
}
