package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LaunchFailuresTest {
  private final Bench bench = new Bench();

  private void failOneOn(String node) {
    Placement next =
        bench.placements.values().stream()
            .filter(p -> p.getNode().equals(node))
            .findFirst()
            .orElseThrow();
    TaskReport report = Bench.ended(next.getAttemptId(), Outcome.START_FAILED, 127);
    report.setMessage("no such program");
    bench.beat(node, report);
  }

  @Test
  void aJobThatStartsNowhereRestsNoNode() {
    bench.join("n1", 1);
    bench.apply("{name: typo, instances: 20, command: wrok}");
    IntStream.range(0, 20).forEach(i -> failOneOn("n1"));

    assertThat(bench.engine.job("typo").getState()).isEqualTo(JobState.FAILED);
    assertThat(bench.engine.nodes().get(0).getBlockedBy()).isEmpty();
  }

  @Test
  void aNodeThatCannotStartWhatRunsElsewhereRestsAndSaysWhy() {
    bench.join("good", 1);
    bench.apply("{name: sweep, instances: 20, command: work}");
    bench.beat("good", Bench.running(1));
    bench.join("bad", 1);
    IntStream.range(0, 5).forEach(i -> failOneOn("bad"));
    bench.open();

    assertThat(bench.placements).hasSize(1);
    assertThat(bench.engine.nodes().get(0).getBlockedBy())
        .containsExactly(
            "it gets no work for 10s, since 5 launches in a row failed; the last: no such program");
    assertThat(bench.why("sweep", "bad").getDetails()).contains("bad cannot launch tasks");
    bench.waitSeconds(10, "good", "bad");
    assertThat(bench.placements).hasSize(2);
  }
}
