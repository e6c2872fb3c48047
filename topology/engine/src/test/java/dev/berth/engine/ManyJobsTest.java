package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.ChangeJobs;
import dev.berth.avro.Command;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Outcome;
import dev.berth.avro.Reply;
import dev.berth.avro.Submit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What pipelines and selectors cost when jobs are large or many. */
class ManyJobsTest {
  private final Bench bench = new Bench();

  private int writesForOneSuccess(int size) {
    Bench pool = new Bench();
    pool.join("n1", 2);
    pool.apply("{name: a, instances: %d, maxRunning: 1, command: x}".formatted(size));
    pool.apply("{name: b, instances: %d, after: {a: each}, command: x}".formatted(size));
    int before = pool.state.writes;
    pool.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    assertThat(pool.engine.job("b"))
        .returns(1, JobStatus::getRunning)
        .returns(size - 1, JobStatus::getWaiting);
    return pool.state.writes - before;
  }

  @Test
  void eachWritesAsLittleForAMillionInstancesAsForAHundred() {
    assertThat(writesForOneSuccess(1_000_000)).isEqualTo(writesForOneSuccess(100)).isLessThan(10);
  }

  @Test
  void aSelectionGoesOnAfterARebuildAndSparesLaterJobs() {
    JobSpec spec = Bench.spec("{labels: {team: a}, command: x}");
    Command submission =
        bench.command().setRequestId("").setSubmit(new Submit(spec, false, null)).build();
    for (int i = 0; i < 5_000; i++) {
      bench.engine.apply(submission, bench.nowMs);
    }
    ChangeJobs cancel =
        new ChangeJobs(
            JobSelector.newBuilder().setLabels(List.of("team=a")).build(), Action.CANCEL, 4_990L);

    bench.engine.apply(bench.command().setChangeJobs(cancel).build(), bench.nowMs);
    assertThat(bench.replies).singleElement().returns("cancelling 4990 jobs", Reply::getMessage);
    assertThat(bench.outcomes).hasSize(2_000);
    bench.engine.save();
    bench.open();
    bench.apply("{name: later, labels: {team: a}, command: x}");

    assertThat(bench.outcomes)
        .extracting(JobOutcome::getJobId)
        .doesNotHaveDuplicates()
        .hasSize(4_990)
        .allMatch(id -> id <= 4_990);
    assertThat(bench.state.entries.keySet()).noneMatch(key -> key.startsWith("selection"));
  }

  @Test
  void aChainOfStepsMayBeLong() {
    bench.join("n1", 1);
    bench.apply("{name: s0, cron: '@hourly', command: x}");
    for (int step = 1; step <= 1_000; step++) {
      bench.apply("{name: s%d, after: {s%d: each}, command: x}".formatted(step, step - 1));
    }
    bench.nowMs = 3_600_000;
    bench.beat("n1");
    assertThat(bench.engine.job("s1000").getRuns()).isEqualTo(1);
  }

  @Test
  void aNewScheduleNamesTheStepsThatItStrands() {
    bench.apply("{name: a, cron: '0 2 * * *', command: x}");
    bench.apply("{name: b, cron: '0 2 * * *', command: x}");
    bench.apply("{name: both, after: [a, b], command: x}");

    assertThat(bench.apply("{name: a, cron: '0 3 * * *', command: x}").getMessage())
        .contains("both will not run");
    assertThat(bench.apply("{name: b, cron: '0 3 * * *', command: x}").getMessage())
        .doesNotContain("both");
  }

  @Test
  void aPlanOfARetryDownstreamChangesNothing() {
    bench.join("n1", 1);
    bench.apply("{name: a, command: x}");
    bench.apply("{name: b, after: a, command: x}");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 1));
    ChangeJob retry =
        ChangeJob.newBuilder().setJob("a").setAction(Action.RETRY).setDownstream(true).build();

    assertThat(
            bench.send(bench.command().setChange(retry).setDryRun(true)).getPlan().getStartCount())
        .isEqualTo(1);
    assertThat(bench.engine.job("b").getState()).isEqualTo(JobState.REJECTED);
    assertThat(bench.send(bench.command().setChange(retry)).getMessage())
        .isEqualTo("retrying instance 0, and then b");
  }
}
