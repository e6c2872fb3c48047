package dev.berth.cli.interop;

import static dev.berth.cli.interop.Jobs.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.JobState;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.cli.testing.Running;
import dev.berth.client.BerthClient;
import dev.berth.client.JobBuilder;
import dev.berth.schemas.wire.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs examples/python, on Confluent's own client, against {@code berth dev}. */
class PythonTest {
  private static final int PARTITIONS = 3;
  private static final Berth PYTHON =
      Berth.launchedBy(System.getenv().getOrDefault("BERTH_PYTHON", "python3"), "-B");

  @BeforeEach
  void needsTheClient() {
    Programs.assumeWorks(
        "Confluent's Python client", PYTHON, "-c", "import confluent_kafka.schema_registry.avro");
  }

  private static Running start(String script, String pool, String... more) {
    List<String> line = new ArrayList<>(List.of("examples/python/" + script, "--pool", pool));
    line.addAll(List.of("--kafka", Dev.shared().kafka(), "--registry", Dev.shared().registry()));
    line.addAll(List.of(more));
    return PYTHON.start(line.toArray(String[]::new));
  }

  /** Whether librdkafka's default partitioner sends this pool's commands to the wrong partition. */
  private static boolean isForwarded(String pool) {
    CRC32 hash = new CRC32();
    hash.update(pool.getBytes(UTF_8));
    return hash.getValue() % PARTITIONS != Partitions.ofPool(pool, PARTITIONS);
  }

  @Test
  void theProducerLearnsEachOutcomeInEveryPool() {
    List<String> pools = List.of("python-a", "python-b");
    assertThat(pools).anyMatch(PythonTest::isForwarded);
    pools.forEach(pool -> Jobs.createPool(pool).close());

    try (Running agentA = start("agent.py", "python-a", "--node", "a");
        Running agentB = start("agent.py", "python-b", "--node", "b");
        Running mixed = start("producer.py", "python-a", "echo ran on a", "exit 3");
        Running good = start("producer.py", "python-b", "echo ran on b");
        Running onJavaAgent = start("producer.py", "default", "true");
        Running lost = start("producer.py", "python-nowhere", "true")) {
      Result outcomes = mixed.awaitExit().exits(1);
      assertThat(outcomes.out().lines())
          .as(outcomes.err())
          .containsExactlyInAnyOrder("echo ran on a: succeeded", "exit 3: failed");
      assertThat(good.awaitExit().succeeds().out()).isEqualTo("echo ran on b: succeeded\n");
      assertThat(onJavaAgent.awaitExit().succeeds().out()).isEqualTo("true: succeeded\n");
      assertThat(lost.awaitExit().exits(1).out()).startsWith("true: refused (UNKNOWN_POOL)");
      assertThat(agentA.stop().succeeds().out()).isEqualTo("ran on a\n");
      assertThat(agentB.stop().succeeds().out()).isEqualTo("ran on b\n");
    }
  }

  @Test
  void theGroupGetsWhatAHandlerDidWhileTheProducerWasDown() {
    try (BerthClient client = Jobs.createPool("python-d")) {

      // In the partition of the producer's own job, so that it is read first.
      String missed =
          IntStream.range(0, 100)
              .mapToObj(i -> "missed-" + i)
              .filter(
                  name ->
                      Partitions.ofLogs("python-d", name, PARTITIONS)
                          == Partitions.ofLogs("python-d", "job-2", PARTITIONS))
              .findFirst()
              .orElseThrow();
      client.submit(
          JobBuilder.handler("upper")
              .name(missed)
              .input("early")
              .label("group", "python-d-group")
              .build());
      try (Running agent = start("agent.py", "python-d", "--node", "d")) {
        assertThat(Jobs.awaitEnd(client, missed).getState()).isEqualTo(JobState.SUCCEEDED);
        try (Running producer =
            start(
                "producer.py",
                "python-d",
                "--handler",
                "upper",
                "--group",
                "python-d-group",
                "late")) {
          assertThat(producer.awaitExit().succeeds().out().lines())
              .contains("late: succeeded, LATE", missed + ": succeeded, EARLY");
        }
        agent.stop().succeeds();
      }
    }
  }

  @Test
  void theAgentStopsACancelledTask() {
    try (BerthClient client = Jobs.createPool("python-c");
        Running agent = start("agent.py", "python-c", "--node", "c")) {
      client.submit(Jobs.job("long", "echo pid $$; exec sleep 600").build());
      long pid = Long.parseLong(agent.awaitOutput("pid ").out().replaceAll("\\D", ""));

      client.cancel("long");

      assertThat(Jobs.awaitEnd(client, "long").getState()).isEqualTo(JobState.CANCELLED);
      await().atMost(PATIENCE).until(() -> ProcessHandle.of(pid).isEmpty());
    }
  }
}
