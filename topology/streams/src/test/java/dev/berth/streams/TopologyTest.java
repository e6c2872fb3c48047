package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Command;
import dev.berth.avro.CronSpec;
import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import dev.berth.avro.Placement;
import dev.berth.avro.RejectionCode;
import dev.berth.embedded.SharedKafka;
import dev.berth.schemas.wire.ValueReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyTest {
  private Driver driver;

  @BeforeEach
  void start(@TempDir Path dataDir) {
    driver = new Driver(dataDir, SharedKafka.registry());
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void theDefaultPoolShowsBeforeAnyCommand() {
    assertThat(driver.takeRecords(TOPICS.status().name()))
        .extracting(TestRecord::key)
        .contains("default/pool", "default/queue/default");
  }

  @Test
  void aJobIsAnsweredPlacedAndEnded() {
    driver.send(Commands.heartbeat("default"));
    driver.send(Commands.submit("a"));

    assertThat(driver.takeRecords(TOPICS.replies().name()))
        .extracting(TestRecord::key)
        .containsExactly("default/a");
    Placement placement = driver.take(TOPICS.placements()).get(0);
    assertThat(placement.getJob()).isEqualTo("a");

    driver.send(Commands.heartbeat("default", placement.getAttemptId()));

    assertThat(driver.takeRecords(TOPICS.placements().name()))
        .singleElement()
        .returns("default/n1/" + placement.getAttemptId(), TestRecord::key)
        .returns(null, TestRecord::value);
    assertThat(driver.takeEvents())
        .filteredOn(event -> event.getEnded() != null)
        .singleElement()
        .returns(JobState.SUCCEEDED, event -> event.getEnded().getState());
  }

  @Test
  void eventsTravelInBatchesWithoutGaps() {
    driver.send(Commands.heartbeat("default"));
    driver.send(Commands.submit("default", "array", 1_000));
    driver.advanceSeconds(3);

    List<EventBatch> batches = driver.take(TOPICS.events());
    List<Event> events = batches.stream().flatMap(batch -> batch.getEvents().stream()).toList();
    assertThat(events).filteredOn(event -> event.getPlaced() != null).hasSize(1_000);
    assertThat(events.stream().map(Event::getSequence))
        .containsExactlyElementsOf(LongStream.rangeClosed(1, events.size()).boxed().toList());
    assertThat(batches).hasSizeLessThan(20);
  }

  @Test
  void aQuietPoolsStatusKeepsUpWithOneCallerAfterAnother() {
    driver.send(Commands.heartbeat("default"));
    driver.advanceSeconds(1);
    driver.takeAll();

    for (String name : List.of("a", "b", "c")) {
      driver.send(Commands.submit(name));
      assertThat(jobsInStatus()).containsExactly(name);
      driver.advance(2);
    }
  }

  @Test
  void aBusyPoolsStatusIsMerged() {
    driver.send(Commands.heartbeat("default"));
    driver.advanceSeconds(1);
    for (int job = 0; job < 300; job++) {
      driver.send(Commands.submit("early" + job));
    }
    driver.advance(HostedPool.LONGEST_STATUS_REST_MS);
    assertThat(jobsInStatus()).hasSize(300);

    driver.send(Commands.submit("b"));
    driver.send(Commands.submit("c"));
    driver.advance(HostedPool.LONGEST_STATUS_REST_MS - 1);
    assertThat(jobsInStatus()).isEmpty();
    driver.advance(1);
    assertThat(jobsInStatus()).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void anIdlePoolWritesNothingAndNeedsNoTicks() {
    driver.advanceSeconds(1);
    driver.takeAll();

    driver.advanceSeconds(120);

    assertThat(driver.takeAll()).isZero();
  }

  @Test
  void aHeartbeatThatChangesNothingWritesNothing() {
    driver.send(Commands.heartbeat("default"));
    driver.advance(200);
    driver.takeAll();

    driver.send(Commands.heartbeat("default"));
    driver.advance(200);

    assertThat(driver.takeAll()).isZero();
  }

  @Test
  void ticksAloneRunALeaseOut() {
    driver.send(Commands.heartbeat("default"));

    driver.advanceSeconds(28);
    assertThat(nodeStates()).containsExactly(NodeState.READY);
    driver.advanceSeconds(4);
    assertThat(nodeStates()).containsExactly(NodeState.LOST);
  }

  @Test
  void aStampFromTheFutureMovesNothing() {
    driver.send(Commands.heartbeat("default"));
    Command limited = Commands.submit("limited");
    limited.getSubmit().getJob().getTask().setTimeLimitMs(3_600_000L);
    driver.send(limited);
    long nowMs = driver.installation.clock().millis();

    driver.brokerAheadMs = Duration.ofDays(3_650).toMillis();
    driver.send(Commands.heartbeat("default"));
    driver.brokerAheadMs = 0;
    driver.advanceSeconds(32);

    List<Event> events = driver.takeEvents();
    assertThat(events).allMatch(event -> event.getTimeMs() <= nowMs + 32_000);
    assertThat(events).noneMatch(event -> event.getStopping() != null);
    assertThat(nodeStates()).endsWith(NodeState.LOST);
    assertThat(driver.installation.vitals().problems())
        .singleElement()
        .asString()
        .contains("clock");
  }

  @Test
  void aPartitionThatGetsNoTurnShowsAsStalled() {
    PartitionsHealth vitals = driver.installation.vitals();
    driver.send(Commands.heartbeat("default"));
    driver.advanceSeconds(20);
    assertThat(vitals.stalled()).isFalse();

    driver.hang(2 * PartitionsHealth.STALL_MS);
    assertThat(vitals.stalled()).isTrue();
  }

  @Test
  void anInputsHeadersReachNoOutput() {
    driver.send(Commands.heartbeat("default"));
    driver.advanceSeconds(1);
    driver.takeAll();
    byte[] framed = driver.encode(Commands.submit("a"));

    driver.send(
        TOPICS.submissions(),
        "default",
        Arrays.copyOfRange(framed, 5, framed.length),
        new RecordHeader(ValueReader.SCHEMA_ID_HEADER, Arrays.copyOf(framed, 5)),
        new RecordHeader("trace", new byte[1]));

    for (var topic :
        List.of(TOPICS.replies(), TOPICS.placements(), TOPICS.events(), TOPICS.status())) {
      assertThat(driver.takeRecords(topic.name()))
          .isNotEmpty()
          .allSatisfy(record -> assertThat(record.headers()).isEmpty());
    }
  }

  @Test
  void aPoolExistsOnceItIsConfigured() {
    driver.send(Commands.submit("gpu", "early", 1));
    assertThat(driver.take(TOPICS.replies()).get(0).getRejection().getCode())
        .isEqualTo(RejectionCode.UNKNOWN_POOL);
    assertThat(driver.takeRecords(Driver.STATE_CHANGELOG))
        .noneMatch(record -> record.key().startsWith("gpu/"));

    driver.send(Commands.configure("gpu", 30_000));
    driver.send(Commands.heartbeat("gpu"));
    driver.send(Commands.submit("gpu", "late", 1));

    assertThat(driver.take(TOPICS.placements())).singleElement().returns("gpu", Placement::getPool);
  }

  @Test
  void eventsOfLargeJobsAreSplitToFitInARecord() {
    driver.send(Commands.heartbeat("default"));
    Command cron = Commands.submit("nightly");
    cron.getSubmit().getJob().getTask().setCommand("x".repeat(100_000));
    cron.getSubmit().getJob().setCron(CronSpec.newBuilder().setSchedule("* * * * *").build());
    for (int i = 0; i < 12; i++) {
      cron.setRequestId("nightly" + i);
      cron.getSubmit().getJob().setName("nightly" + i);
      driver.send(cron);
    }
    driver.takeAll();

    // All twelve start a run in the same commit.
    driver.advanceSeconds(61);

    assertThat(driver.takeRecords(TOPICS.events().name()))
        .extracting(record -> record.value().length)
        .allMatch(bytes -> bytes <= RecordLimit.MAX_BYTES)
        .filteredOn(bytes -> bytes > 100_000)
        .hasSizeGreaterThan(1);
  }

  private List<String> jobsInStatus() {
    return driver.take(TOPICS.status()).stream()
        .filter(status -> status.getJob() != null)
        .map(status -> status.getJob().getName())
        .toList();
  }

  private List<NodeState> nodeStates() {
    return driver.take(TOPICS.status()).stream()
        .filter(status -> status.getNode() != null)
        .map(status -> status.getNode().getState())
        .toList();
  }
}
