package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Action;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskStatus;
import dev.berth.engine.io.NewerFormatException;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StorageTest {
  private final Bench bench = new Bench();

  @Test
  void aMillionWaitingInstancesAreOneSmallEntry() {
    bench.join("n1", 4);
    bench.apply("{name: sweep, instances: 1000000, command: work}");
    bench.send(bench.changing("sweep", Action.KILL, "500000-999999"));
    bench.open();

    assertThat(bench.engine.job("sweep").getWaiting()).isEqualTo(499_996);
    assertThat(bench.state.entries).hasSizeLessThan(8);
    assertThat(bench.state.entries.values()).allMatch(value -> value.length < 1_000);
  }

  @Test
  void aMassCancelGoesOnOverSeveralPassesAndRebuilds() {
    bench.join("n1", 5_000);
    bench.apply("{name: sweep, instances: 5000, command: work}");

    bench.engine.apply(bench.changing("sweep", Action.CANCEL, null).build(), bench.nowMs);
    assertThat(bench.engine.job("sweep").getStopping()).isBetween(1, 4_999);
    bench.engine.save();
    bench.open();
    bench.settle();

    assertThat(bench.engine.job("sweep").getStops()).isEqualTo(5_000);
    assertThat(bench.placements.values())
        .hasSize(5_000)
        .allMatch(placement -> placement.getTask() == null);
  }

  @Test
  void aStepOfAnUpdateWritesTheSameWhateverTheJobsSize() {
    assertThat(writesOfOneStep(10_000)).isEqualTo(writesOfOneStep(100));
  }

  private static int writesOfOneStep(int instances) {
    Bench bench = new Bench();
    bench.join("n1", instances);
    bench.apply("{name: web, type: service, instances: " + instances + ", command: v1}");
    bench.apply(
        "{name: web, type: service, instances: "
            + instances
            + ", command: v2, update: {watch: 0s}}");
    int before = bench.state.writes;
    bench.beat("n1", Bench.ended(1, Outcome.STOPPED, 0));
    bench.beat("n1", Bench.running(instances + 1L));
    assertThat(bench.engine.job("web").getStops()).isEqualTo(2);
    return bench.state.writes - before;
  }

  @Test
  void anEndedJobLeavesNothingAfterADay() {
    bench.join("n1", 100);
    Set<String> keys = Set.copyOf(bench.state.entries.keySet());
    Set<String> statusKeys = Set.copyOf(bench.status.keySet());
    bench.apply("{name: a, instances: 100, command: work}");
    bench.beat(
        "n1",
        bench.placements.keySet().stream()
            .map(id -> Bench.ended(id, Outcome.EXITED, 0))
            .toArray(TaskReport[]::new));

    bench.nowMs += 24 * 3_600_000L;
    bench.tick();

    assertThat(bench.state.entries).containsOnlyKeys(keys);
    assertThat(bench.status).containsOnlyKeys(statusKeys);
    assertThat(bench.placements).isEmpty();
  }

  @Test
  void aJobsHeaderDoesNotGrowWithItsVersions() {
    for (int version = 1; version <= 50; version++) {
      bench.apply("{name: web, type: service, command: v" + version + "}");
      bench.open();
    }

    assertThat(bench.state.entries.keySet())
        .filteredOn(key -> key.startsWith("spec/"))
        .hasSizeLessThan(12);
    assertThat(bench.engine.tasks("web").get(0))
        .extracting(TaskStatus::getVersion, TaskStatus::getCommand)
        .containsExactly(50, "v50");
  }

  @Test
  void aNewerFormatIsRefusedClearly() {
    bench.apply("{command: work}");
    bench.state.get("job/1")[2]++;

    assertThatThrownBy(bench::open)
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContainingAll("pool default", "newer Berth");
  }
}
