package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Event;
import dev.berth.avro.LiveUsage;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.avro.Usage;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UsageTest {
  private final Bench bench = new Bench();

  @BeforeEach
  void runTwoTasks() {
    bench.join("n1", 4);
    bench.apply("{name: a, command: x, instances: 2}");
    bench.beat("n1", Bench.running(1), Bench.running(2));
  }

  @Test
  void liveFiguresArePublishedAndNeverStored() {
    int writes = bench.state.writes;
    for (long cpu = 1; cpu <= 20; cpu++) {
      bench.beat(
          bench.heartbeat("n1").setUsage(List.of(new LiveUsage(1L, new Usage(1.0, 9L), cpu, 5L))));
    }
    assertThat(bench.status.get("default/usage/n1").getUsage().getAttempts())
        .extracting(LiveUsage::getCpu)
        .containsExactly(20L);
    int withFigures = bench.state.writes - writes;
    writes = bench.state.writes;
    for (int i = 0; i < 20; i++) {
      bench.beat("n1");
    }
    assertThat(withFigures).isEqualTo(bench.state.writes - writes);
  }

  @Test
  void anOutcomeHasTheSumOfTheCpuAndTheHighestPeakAlsoAfterARestart() {
    bench.beat("n1", ended(1, new Usage(1.5, 300L)));
    bench.open();
    bench.beat("n1", ended(2, new Usage(2.0, 100L)));
    assertThat(bench.outcomes.get(bench.outcomes.size() - 1).getUsage())
        .isEqualTo(new Usage(3.5, 300L));
    assertThat(bench.events)
        .map(Event::toString)
        .filteredOn(event -> event.contains("cpuSeconds"))
        .hasSize(2);
  }

  private static TaskReport ended(long attemptId, Usage usage) {
    TaskReport report = Bench.ended(attemptId, Outcome.EXITED, 0);
    report.setUsage(usage);
    return report;
  }
}
