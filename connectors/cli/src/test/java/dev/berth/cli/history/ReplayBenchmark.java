package dev.berth.cli.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.kafka.Connection;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.wire.ValueWriter;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times {@code berth replay} of 100,000 jobs from Kafka in a 1 GiB heap. It runs only when named;
 * docs/replay.md says how.
 */
class ReplayBenchmark {
  private static final String POOL = "benchmark";
  private static final int JOBS = 100_000;
  private static final int NODES = 50;
  private static final int BURST = 100;
  private static final int EVENTS_PER_RECORD = 50;
  private static final String SETTINGS =
      "{kind: pool, name: benchmark, queues: [{name: q0, weight: %d}, {name: q1, guarantee: 30%%}, {name: q2, order: short}, {name: q3}]}";

  @Test
  void aHundredThousandJobs(@TempDir Path directory) throws IOException {
    Dev dev = Dev.shared();
    write(new Connection(dev.kafka(), dev.registry(), "berth"), history());
    Path file = Files.writeString(directory.resolve("pool.yaml"), SETTINGS.formatted(4));
    Berth berth =
        Berth.launchedBy(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx1g",
            "-XX:+UseParallelGC",
            "-cp",
            System.getProperty("java.class.path"),
            "dev.berth.cli.Main");

    Result result =
        berth
            .under("TIMEFORMAT='%R s, %U s user and %S s system CPU'; time \"$@\"")
            .run("replay", "--since=2d", "--with", file.toString(), "--dev", dev.data().toString())
            .succeeds();

    System.out.println(
        result.out().lines().limit(7).collect(Collectors.joining("\n")) + "\n" + result.err());
    assertThat(result.out()).containsPattern("pool benchmark +" + JOBS + " ");
  }

  /** Bursts of jobs from 40 users, which keep the nodes nearly full. */
  private static List<Event> history() {
    List<Event> events = new ArrayList<>();
    SimulatedCluster cluster = new SimulatedCluster(POOL, System.currentTimeMillis() - 86_400_000);
    cluster.observe((command, timeMs, decisions) -> events.addAll(decisions.events()));
    cluster.send(
        Messages.configure(
            POOL, PoolFile.from(new Source("pool", SETTINGS.formatted(1)).document()).spec()));
    for (int node = 0; node < NODES; node++) {
      cluster.join(new NodeSpec("n" + node, Map.of("cpu", 16_000L), Map.of(), 0));
    }
    Random random = new Random(1);
    for (int job = 0; job < JOBS; job++) {
      TaskSpec task =
          TaskSpec.newBuilder()
              .setCommand("sleep " + (1 + random.nextInt(120)))
              .setEnv(Map.of("JOB_" + job, "value"))
              .setResources(Map.of("cpu", 1000L << random.nextInt(3)))
              .build();
      int user = random.nextInt(40);
      cluster.send(
          Messages.submit(
              POOL,
              JobSpec.newBuilder()
                  .setName("j" + job)
                  .setUser("u" + user)
                  .setQueue("q" + user % 4)
                  .setTask(task)
                  .build()));
      if (job % BURST == BURST - 1) {
        cluster.waitFor(random.nextInt(37_000));
      }
    }
    cluster.waitFor(3_600_000);
    return events;
  }

  private static void write(Connection connection, List<Event> events) {
    ValueWriter<EventBatch> writer =
        ValueWriter.register(connection.registry(), connection.topics().events());
    try (KafkaProducer<String, byte[]> producer = connection.producer(Map.of())) {
      for (int from = 0; from < events.size(); from += EVENTS_PER_RECORD) {
        EventBatch batch =
            new EventBatch(
                POOL, events.subList(from, Math.min(events.size(), from + EVENTS_PER_RECORD)));
        var unused =
            producer.send(
                new ProducerRecord<>(
                    connection.topics().events().name(), POOL, writer.write(batch)));
      }
    }
    System.out.println(events.size() + " events");
  }
}
