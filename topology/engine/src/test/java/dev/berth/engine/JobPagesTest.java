package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskState;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JobPagesTest {
  private final Bench bench = new Bench();

  private void flood(int jobs) {
    for (int job = 0; job < jobs; job++) {
      bench.engine.apply(
          bench.applying("{name: j" + job + ", command: work}").build(), bench.nowMs);
    }
    bench.settle();
  }

  private void endAll() {
    bench.beat(
        "n1",
        bench.placements.keySet().stream()
            .map(id -> Bench.ended(id, Outcome.EXITED, 0))
            .toArray(TaskReport[]::new));
  }

  private List<String> keys(String prefix) {
    return bench.state.entries.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
  }

  @Test
  void aFloodOfSmallJobsCostsOneWriteForEachSixteen() {
    bench.join("n1", 1_600);
    int before = bench.state.writes;
    flood(1_600);
    bench.open();
    endAll();

    assertThat(bench.state.writes - before).isBetween(200, 210);
    bench.open();
    assertThat(bench.engine.jobNames())
        .hasSize(1_600)
        .allMatch(name -> bench.engine.job(name).getState() == JobState.SUCCEEDED);
  }

  @Test
  void aPageIsBrokenUpOnceItsJobsChangeAlone() {
    flood(32);
    bench.send(bench.changing("j3", Action.HOLD, null));

    assertThat(keys("jobs/")).hasSize(1);
    assertThat(keys("job/")).hasSize(16);
    bench.open();
    assertThat(bench.engine.jobNames())
        .hasSize(32)
        .filteredOn(name -> bench.engine.job(name).getHeld())
        .containsExactly("j3");
  }

  @Test
  void forgottenJobsLeaveNoPageAndDoNotComeBack() {
    bench.join("n1", 100);
    Set<String> keys = Set.copyOf(bench.state.entries.keySet());
    flood(40);
    endAll();
    bench.apply("{name: j0, command: again}");
    bench.open();
    assertThat(bench.engine.jobNames()).hasSize(40);
    assertThat(bench.engine.tasks("j0").get(0).getCommand()).isEqualTo("again");

    endAll();
    bench.nowMs += 24 * 3_600_000L;
    bench.tick();
    assertThat(bench.state.entries).containsOnlyKeys(keys);
  }

  @Test
  void aPlanLoadsPagesWhoseOtherJobsHaveEnded() {
    bench.join("n1", 12);
    for (int job = 0; job < 16; job++) {
      bench.engine.apply(bench.applying("{command: v" + job + "}").build(), bench.nowMs);
    }
    bench.settle();
    endAll();
    assertThat(keys("jobs/")).hasSize(1);

    assertThat(
            bench
                .send(bench.applying("{instances: 12, command: x}").setDryRun(true))
                .getPlan()
                .getStartCount())
        .isEqualTo(8);
  }

  @Test
  void aHandlersJobHasOneRecordOfStatusUntilItIsUpdated() {
    bench.joinWorker("w1", "resize");
    bench.apply("{name: a, handler: resize}");
    assertThat(bench.status).doesNotContainKey("default/tasks/1/0");
    assertThat(bench.status.get("default/job/a").getTasks().getTasks().get(0).getState())
        .isEqualTo(TaskState.STARTING);

    bench.apply("{name: a, handler: resize, priority: 2}");
    assertThat(bench.status.get("default/job/a").getTasks()).isNull();
    assertThat(bench.status.get("default/tasks/1/0").getTasks().getTasks()).hasSize(1);
  }
}
