package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Neither an attempt nor an agent is taken for another that had its id or its directory. */
class IdentityTest {
  private final Bench bench = new Bench();

  @BeforeEach
  void join() {
    bench.join("n1", 4);
  }

  private static TaskReport placedAt(long placedMs, TaskReport report) {
    report.setPlacedMs(placedMs);
    return report;
  }

  private Heartbeat.Builder complete(TaskReport... reports) {
    return bench.heartbeat("n1").setComplete(true).setReports(List.of(reports));
  }

  private Heartbeat.Builder heir(TaskReport... reports) {
    return complete(reports).setIncarnation("second").setSucceeds("first");
  }

  @Test
  void theEndOfAnEarlierAttemptWithTheSameIdCountsForNothing() {
    bench.apply("{name: a, command: work}");
    Placement placement = bench.placements.get(1L);

    bench.beat(complete(placedAt(placement.getPlacedMs() - 1, Bench.ended(1, Outcome.EXITED, 0))));
    assertThat(bench.engine.job("a").getState()).isEqualTo(JobState.RUNNING);
    assertThat(bench.placements).containsEntry(1L, placement);

    bench.beat(complete(placedAt(placement.getPlacedMs(), Bench.ended(1, Outcome.EXITED, 0))));
    assertThat(bench.engine.job("a").getState()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void norDoesItFreeTheRoomOfAnAttemptThatWasLostWithItsNode() {
    bench.apply("{name: a, command: work}");
    long placedMs = bench.nowMs;
    bench.waitSeconds(31);
    bench.open();

    bench.beat(complete(placedAt(placedMs - 1, Bench.ended(1, Outcome.EXITED, 0))));
    assertThat(bench.placements).containsKey(1L);

    bench.beat(complete(placedAt(placedMs, Bench.ended(1, Outcome.STOPPED, 0))));
    assertThat(bench.placements).doesNotContainKey(1L);
  }

  @Test
  void idsSkipWhatANodeHasUsedButNotAWildValue() {
    bench.beat(bench.heartbeat("n1").setLastAttemptId(40));
    bench.open();
    bench.apply("{command: work}");
    bench.beat("n1", Bench.running(70), Bench.running(Long.MAX_VALUE));
    bench.beat(bench.heartbeat("n1").setLastAttemptId(1L << 53));
    bench.apply("{command: work}");

    assertThat(bench.placements).containsOnlyKeys(41L, 71L);
  }

  @Test
  void anAttemptThatTheSchedulerDoesNotKnowGetsATombstone() {
    bench.placements.put(7L, new Placement());
    bench.placements.put(8L, new Placement());

    bench.beat(complete(Bench.running(7), Bench.ended(8, Outcome.EXITED, 0)));

    assertThat(bench.placements).isEmpty();
  }

  @Test
  void anHeirIsRefusedWhileTheOriginalIsHeard() {
    bench.apply("{name: a, command: work}");
    bench.waitSeconds(60, "n1");
    bench.waitSeconds(9);

    bench.beat(heir(Bench.ended(1, Outcome.LOST, 0)));

    assertThat(bench.rejections).singleElement().asString().contains("silent for 10s");
    assertThat(bench.placements).containsOnlyKeys(1L);
  }

  @Test
  void anHeirsEndsCountAndTheRestRunsAgain() {
    bench.apply("{name: done, command: work}");
    bench.apply("{name: cut, command: work}");
    bench.waitSeconds(10);

    bench.beat(heir(Bench.ended(1, Outcome.EXITED, 0), Bench.running(2)));

    assertThat(bench.engine.job("done").getState()).isEqualTo(JobState.SUCCEEDED);
    assertThat(bench.engine.job("cut").getFailures()).isZero();
    assertThat(bench.placements).containsOnlyKeys(3L);
    assertThat(bench.placements.get(3L).getIncarnation()).isEqualTo("second");
  }

  @Test
  void anHeirsResultsCountThoughNoHeartbeatHoldsThemAll() {
    bench.apply("{name: done, command: work}");
    bench.apply("{name: other, command: work}");
    TaskReport ended = Bench.ended(1, Outcome.EXITED, 0);
    ended.setResult(ByteBuffer.allocate(65_536));

    bench.beat(heir(ended).setComplete(false));
    assertThat(bench.placements).containsOnlyKeys(1L, 2L);

    bench.waitSeconds(10);
    bench.beat(heir(ended).setComplete(false));
    assertThat(bench.engine.job("done").getState()).isEqualTo(JobState.SUCCEEDED);
    assertThat(bench.placements).containsOnlyKeys(2L);
  }

  @Test
  void anHeirWaitsLikeAStrangerForWhatMustNeverRunTwice() {
    bench.apply("{name: db, onDisconnect: stop, command: work}");
    bench.waitSeconds(35);

    bench.beat(heir(Bench.ended(1, Outcome.LOST, 0)));

    assertThat(bench.placements).containsOnlyKeys(1L);
    assertThat(bench.engine.nodes().get(0).getIncarnation()).isEqualTo("first");
  }
}
