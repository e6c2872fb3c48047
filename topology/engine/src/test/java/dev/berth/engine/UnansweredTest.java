package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.Tick;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node that sends heartbeats, and never mentions what is placed on it. */
class UnansweredTest {
  private final Bench bench = new Bench();

  @BeforeEach
  void place() {
    bench.join("n1", 4);
    bench.apply("{name: a, command: work}");
  }

  private void omitFor(int seconds) {
    for (int second = 0; second < seconds; second++) {
      bench.nowMs += 1000;
      bench.beat(bench.heartbeat("n1").setComplete(true));
      if (bench.engine.nextWakeMs() <= bench.nowMs) {
        bench.tick();
      }
    }
  }

  @Test
  void theAttemptIsWithdrawnAndTheNodeGetsNoWorkUntilItAnswers() {
    omitFor(29);
    assertThat(bench.placements.get(1L).getTask()).isNotNull();
    omitFor(1);
    assertThat(bench.placements.get(1L).getTask()).isNull();
    omitFor(25);
    bench.open();

    assertThat(bench.engine.job("a").getWaiting()).isOne();
    assertThat(bench.engine.job("a").getFailures()).isZero();
    assertThat(bench.engine.tasks("a").get(0).getMessage())
        .isEqualTo("was not started, as n1 does not read its placements");
    assertThat(bench.engine.job("a").getWait().getMessage()).contains("do not read their");
    assertThat(bench.why("a", "n1").toString()).contains("does not read its placements");
    assertThat(bench.engine.nodes().get(0).getBlockedBy()).asString().contains("gets no work");

    bench.beat("n1", Bench.ended(1, Outcome.STOPPED, 0));
    assertThat(bench.placements).containsOnlyKeys(2L);
    assertThat(bench.engine.nodes().get(0).getBlockedBy()).isEmpty();
  }

  @Test
  void anOutageOfKafkaStartsItsTimeAgain() {
    omitFor(29);
    bench.nowMs += 600_000;
    omitFor(19);

    assertThat(bench.placements.get(1L).getTask()).isNotNull();
  }

  @Test
  void heartbeatsWrittenBeforeThePlacementReachedKafkaDoNotCount() {
    for (int second = 0; second < 600; second++) {
      bench.nowMs += 1000;
      bench.beat(bench.heartbeat("n1").setComplete(true));
      bench.send(bench.command().setRequestId("").setTick(new Tick(0L, 1L)));
    }

    assertThat(bench.placements.get(1L).getTask()).isNotNull();
  }
}
