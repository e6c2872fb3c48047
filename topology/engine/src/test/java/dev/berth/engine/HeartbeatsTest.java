package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.Outcome;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeartbeatsTest {
  private final Bench bench = new Bench();

  @Test
  void aHeartbeatThatChangesNothingWritesNothing() {
    bench.join("n1", 1);
    bench.apply("{command: work}");
    bench.beat("n1", Bench.running(1));
    int writes = bench.state.writes;
    int events = bench.events.size();

    bench.waitSeconds(60, "n1");
    bench.beat(bench.heartbeat("n1").setComplete(true).setReports(List.of(Bench.running(1))));

    assertThat(bench.state.writes).isEqualTo(writes);
    assertThat(bench.events).hasSize(events);
  }

  @Test
  void timeOnOtherTopicsExpiresNoLease() {
    bench.join("n1", 1);
    bench.nowMs += 120_000;
    bench.apply("{command: work}");

    assertThat(bench.engine.nodes().get(0).getState()).isEqualTo(NodeState.READY);
  }

  @Test
  void theHostCanVouchForANodeButNotReviveOne() {
    bench.join("n1", 1);
    bench.join("n2", 1);
    for (int second = 0; second < 40; second++) {
      bench.engine.vouchFor(List.of("n1", "stranger"), bench.nowMs);
      bench.waitSeconds(1);
    }
    bench.engine.vouchFor(List.of("n2"), bench.nowMs);

    assertThat(bench.engine.nodes())
        .extracting(NodeStatus::getState)
        .containsExactly(NodeState.READY, NodeState.LOST);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 15, 29, 31, 38})
  void aClockThatJumpsAheadStartsNoSecondCopy(int jumpAtSecond) {
    bench.join("n1", 1);
    bench.apply("{name: db, onDisconnect: stop, stopGrace: 10s, command: work}");
    bench.beat("n1", Bench.running(1));
    bench.join("n2", 1);

    bench.waitSeconds(jumpAtSecond, "n2");
    bench.nowMs += 5_000;
    bench.waitSeconds(42 - jumpAtSecond, "n2");
    // The task got its KILL 40 real seconds after the last heartbeat.
    assertThat(bench.engine.job("db").getStarts()).isOne();

    bench.waitSeconds(6, "n2");
    assertThat(bench.engine.job("db").getStarts()).isEqualTo(2);
  }

  @Test
  void aSecondAgentIsRefusedUntilTheFirstIsLost() {
    bench.join("n1", 1);
    bench.apply("{name: a, command: work}");

    bench.beat(bench.heartbeat("n1").setIncarnation("second").setComplete(true));
    assertThat(bench.rejections)
        .singleElement()
        .extracting(Rejection::getNode, Rejection::getCode)
        .containsExactly("n1", RejectionCode.CONFLICT);
    assertThat(bench.placements.get(1L).getIncarnation()).isEqualTo("first");

    bench.waitSeconds(31);
    bench.beat(bench.heartbeat("n1").setIncarnation("second"));
    assertThat(bench.placements).containsOnlyKeys(2L);
    assertThat(bench.placements.get(2L).getIncarnation()).isEqualTo("second");
    assertThat(bench.engine.job("a").getFailures()).isZero();
  }

  @Test
  void onlyALaterFullListCanLoseAnAttempt() {
    bench.join("n1", 1);
    bench.apply("{name: a, command: work}");
    Heartbeat.Builder late = bench.heartbeat("n1").setComplete(true);
    bench.beat("n1", Bench.running(1));

    bench.beat(late);
    assertThat(bench.placements).containsOnlyKeys(1L);

    bench.beat(bench.heartbeat("n1").setComplete(true));
    assertThat(bench.placements).containsOnlyKeys(2L);
  }

  @Test
  void aTaskThatFinishedAsItWasStoppedDoesNotRunAgain() {
    bench.join("n1", 1);
    bench.apply("{name: low, command: work}");
    bench.apply("{name: high, priority: 1, command: work}");
    bench.waitSeconds(31, "n1");
    assertThat(bench.placements.get(1L).getTask()).isNull();

    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));

    assertThat(bench.engine.job("low").getState()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void aTimeLimitRunsFromTheStartAndNotFromThePlacement() {
    bench.join("n1", 1);
    bench.apply("{name: a, timeLimit: 10s, command: work}");
    bench.waitSeconds(20, "n1");
    bench.beat("n1", Bench.running(1));

    bench.waitSeconds(9, "n1");
    assertThat(bench.engine.job("a").getStops()).isZero();
    bench.waitSeconds(1, "n1");
    assertThat(bench.engine.job("a").getStops()).isOne();
  }
}
