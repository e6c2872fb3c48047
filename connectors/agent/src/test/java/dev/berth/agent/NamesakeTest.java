package dev.berth.agent;

import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.embedded.SharedKafka;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** What an agent makes of placements once Kafka has lost data, so that ids come round again. */
class NamesakeTest extends OnNode {
  private Placement.Builder marking(long attemptId, long placedMs) {
    return node.placement(node.held("echo $$ >>pids", ":"))
        .setAttemptId(attemptId)
        .setPlacedMs(placedMs);
  }

  private TaskReport awaitEnd(long attemptId, long placedMs) {
    return node.awaitReport(
        attemptId, report -> report.getOutcome() != null && report.getPlacedMs() == placedMs);
  }

  @Test
  void aLaterPlacementWithTheIdOfARunningAttemptIsDeclinedAndThatOneIsStopped() {
    node.start();
    long id = node.place(marking(1, 100));
    long pid = node.awaitPids(1).get(0);

    node.place(marking(id, 200));

    assertThat(awaitEnd(id, 200).getOutcome()).isEqualTo(Outcome.LOST);
    assertThat(awaitEnd(id, 100).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(lives(pid)).isFalse();
    assertThat(node.awaitPids(1)).hasSize(1);
    node.finish(id);
    node.nextHeartbeat(beat -> beat.getReports().isEmpty() && beat.getLastAttemptId() == id);
  }

  @Test
  void recordsFromBeforeAnAttemptDoNotStopIt() {
    node.start();
    long laterMs = System.currentTimeMillis() + 600_000;
    node.place(marking(1, laterMs));
    node.place(marking(2, laterMs));
    node.awaitPids(2);
    node.closeAgent();

    node.acknowledge(1);
    node.place(marking(2, 100).setTask(null));
    node.start();

    assertThat(awaitEnd(2, 100).getOutcome()).isEqualTo(Outcome.LOST);
    node.awaitEnd(node.place(node.placement(shell("true")).setAttemptId(9)));
    assertThat(node.awaitPids(2)).allMatch(TestNode::lives);
  }

  @Test
  void aClosedAttemptGivesItsEndToItsOwnPlacementAlone() {
    node.start();
    long id = node.place(node.placement(shell("echo $BERTH_TREE; exit 7")).setPlacedMs(100));
    assertThat(node.awaitOutput(id, LogStream.STDOUT)).endsWith("/1/100\n");
    assertThat(node.chunks(id)).extracting(LogChunk::getPlacedMs).containsOnly(100L);
    node.finish(id);
    node.nextHeartbeat(heartbeat -> heartbeat.getReports().isEmpty());

    node.place(marking(id, 100));
    assertThat(node.nextHeartbeat(heartbeat -> !heartbeat.getReports().isEmpty()).getReports())
        .extracting(TaskReport::getExitCode)
        .containsExactly(7);

    node.place(marking(id, 200));
    assertThat(awaitEnd(id, 200))
        .extracting(TaskReport::getOutcome, TaskReport::getExitCode)
        .containsExactly(Outcome.LOST, null);
    assertThat(node.read("pids")).isEmpty();
  }

  @Test
  void anAttemptIsNotLaunchedAgainOnceItsDirectoryHasGone() {
    node.start(settings -> settings.keepMs(0));
    long id = node.place(node.placement(shell("true")).setPlacedMs(100));
    node.awaitEnd(id);
    node.acknowledge(id);
    until(() -> !Files.exists(node.attempt(id)));
    node.closeAgent();

    node.place(marking(id, 100));
    node.start();

    node.awaitReport(id, report -> report.getOutcome() == Outcome.LOST);
    assertThat(node.nextHeartbeat(heartbeat -> true).getLastAttemptId()).isEqualTo(id);
    assertThat(node.read("pids")).isEmpty();
  }

  @Test
  void aMissingPlacementStopsNothingAndAcknowledgesNothing() {
    node.start();
    long ended = node.place(node.placement(shell("exit 7")).setPlacedMs(100));
    long running = node.place(marking(2, 100));
    node.awaitEnd(ended);
    long pid = node.awaitPids(1).get(0);
    node.closeAgent();

    Connection emptied =
        new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix());
    TopicSetup.create(emptied, 1, 1);
    node.start(emptied, settings -> settings);
    node.closeAgent();
    node.start();

    assertThat(node.nextHeartbeat(heartbeat -> true).getReports())
        .anyMatch(report -> report.getAttemptId() == ended);
    assertThat(node.reports(running)).allMatch(report -> report.getOutcome() == null);
    assertThat(node.attempt(running).resolve("status")).content().doesNotContain("stopping");
    assertThat(lives(pid)).isTrue();
  }

  @Test
  void whatMustNeverRunTwiceIsNotLaunchedLate() {
    try (Agent unused = node.start()) {
      node.run(shell("true"));
    }
    // This one takes over a lease that has held, so it knows of no silence before the record.
    node.start();
    node.run(shell("true"));
    node.nextHeartbeat(heartbeat -> true);

    long id =
        node.placeAt(
            System.currentTimeMillis() - 16_000,
            node.placement(node.held("echo $$ >>pids", ":").setOnDisconnect(OnDisconnect.STOP))
                .setDisconnectAfterMs(600_000L)
                .setPlacedMs(System.currentTimeMillis() - 60_000));

    assertThat(node.awaitEnd(id).getMessage()).contains("too late");
    assertThat(node.read("pids")).isEmpty();
  }

  @Test
  void aSchedulerWithASlowClockCanStillHaveItLaunched() {
    node.start();
    node.run(shell("true"));
    node.nextHeartbeat(heartbeat -> true);

    long id =
        node.place(
            node.placement(shell("true").setOnDisconnect(OnDisconnect.STOP))
                .setDisconnectAfterMs(600_000L)
                .setPlacedMs(System.currentTimeMillis() - 60_000));

    assertThat(node.awaitEnd(id).getExitCode()).isZero();
  }
}
