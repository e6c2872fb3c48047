package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobStatus;
import dev.berth.avro.Outcome;
import dev.berth.avro.Reason;
import dev.berth.avro.Status;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class DeepBacklogTest {
  private static final int JOBS = 2_500;

  private final Bench bench = new Bench();

  @Test
  void itsReasonsChangeAThousandASecondAndAllComeRight() {
    bench.join("n1", 2);
    bench.apply("{name: runs, instances: 2, timeLimit: 1h, command: work}");
    bench.apply("{name: big, resources: {cpu: 2}, command: work}");
    for (int job = 0; job < JOBS; job++) {
      bench.engine.apply(bench.applying("{command: work}").build(), bench.nowMs);
    }
    bench.waitSeconds(5, "n1");
    assertThat(shown(Reason.NO_ROOM)).isEqualTo(JOBS + 1);

    bench.nowMs += 1_000;
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    assertThat(shown(Reason.RESERVED)).isEqualTo(1_000);

    for (int second = 0; second < 2; second++) {
      assertThat(bench.engine.nextWakeMs()).isEqualTo(bench.nowMs + 1_000);
      bench.waitSeconds(1);
    }
    assertThat(shown(Reason.RESERVED)).isEqualTo(JOBS);
    assertThat(bench.engine.nextWakeMs()).isGreaterThan(bench.nowMs + 1_000);
  }

  private long shown(Reason reason) {
    return bench.status.values().stream()
        .map(Status::getJob)
        .filter(Objects::nonNull)
        .map(JobStatus::getWait)
        .filter(waiting -> waiting != null && waiting.getReason() == reason)
        .count();
  }
}
