package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.RunResult;
import org.junit.jupiter.api.Test;

class CronResultsTest {
  @Test
  void aCronJobShowsHowItsLastRunsEnded() {
    Bench bench = new Bench();
    bench.join("n1", 1);
    bench.apply("{name: tick, cron: '* * * * *', command: work}");
    for (int run = 1; run <= 12; run++) {
      bench.waitSeconds(60, "n1");
      bench.beat("n1", Bench.ended(run, Outcome.EXITED, run == 12 ? 0 : 3));
    }
    bench.open();

    assertThat(bench.engine.job("tick").getLastRuns())
        .extracting(RunResult::getState)
        .hasSize(10)
        .startsWith(JobState.SUCCEEDED, JobState.FAILED);
    assertThat(bench.events)
        .filteredOn(event -> "tick".equals(event.getJob()) && event.getChanged() != null)
        .extracting(event -> event.getChanged().getMessage())
        .hasSize(12)
        .first()
        .isEqualTo("tick-19700101-0017 failed: instance 0 failed: exited with code 3");
  }
}
