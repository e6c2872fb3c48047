package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.Placement;
import dev.berth.avro.RejectionCode;
import dev.berth.kafka.Entry;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Partitions;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
  @TempDir Path dataDir;

  @Test
  void commandsReachTheirPoolFromAnyPartitionExactlyOnce() {
    try (Cluster cluster = new Cluster(3, Map.of())) {
      Scheduler scheduler = cluster.start(dataDir, 0);
      scheduler.awaitReady(Cluster.PATIENCE);
      assertThat(scheduler.health()).isEqualTo(Health.READY);
      List<String> pools = List.of(cluster.poolOn(0), cluster.poolOn(1), cluster.poolOn(2));
      pools.forEach(cluster::addPool);

      for (String pool : pools) {
        for (int partition = 0; partition < 3; partition++) {
          // The repeat is likely to fall in the same commit, before the first has been saved.
          cluster.send(Commands.submit(pool, "from" + partition, 2), partition);
          cluster.send(Commands.submit(pool, "from" + partition, 2), partition);
        }
      }

      var replies =
          cluster.awaitEntries(
              cluster.topics.replies(), 18, reply -> reply.key().contains("/from"));
      assertThat(replies)
          .hasSize(18)
          .allMatch(reply -> reply.value().getRejection() == null)
          .allMatch(reply -> reply.partition() == pools.indexOf(reply.value().getPool()));
      cluster.awaitEntries(cluster.topics.placements(), 18, placement -> true);
      assertThat(cluster.all(cluster.topics.placements()))
          .hasSize(18)
          .allMatch(placement -> placement.partition() == Partitions.ofNode("n1", 3));
      assertThat(scheduler.metrics())
          .containsEntry("berth_scheduler_placements_total", 18.0)
          .containsEntry("berth_scheduler_forwarded_total", 12.0)
          .containsEntry("berth_scheduler_partitions", 3.0);
      assertThatThrownBy(() -> cluster.start(dataDir, 0))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("another scheduler is using " + dataDir);
    }
  }

  @Test
  void poolsMoveBetweenSchedulersAndNoTaskIsTouched() {
    try (Cluster cluster = new Cluster(2, Map.of("session.timeout.ms", "600000"))) {
      Scheduler first = cluster.start(dataDir.resolve("first"), 1);
      List<String> pools = List.of(cluster.poolOn(0), cluster.poolOn(1));
      pools.forEach(cluster::addPool);
      submitToEach(cluster, pools, "alone");

      Scheduler second = cluster.start(dataDir.resolve("second"), 1);
      await()
          .atMost(Cluster.PATIENCE)
          .until(() -> partitions(first) == 1 && partitions(second) == 1);
      submitToEach(cluster, pools, "together");

      // Its session outlasts the test, so the other takes over only because this one says it
      // leaves.
      first.close();
      submitToEach(cluster, pools, "after");

      assertThat(partitions(second)).isEqualTo(2);
      assertThat(cluster.all(cluster.topics.placements()))
          .hasSize(3 * 2 * 10)
          .allMatch(entry -> entry.value() != null && entry.value().getTask() != null)
          .extracting(Entry::key)
          .doesNotHaveDuplicates();
      for (String pool : pools) {
        List<Event> events = cluster.events(pool);
        assertThat(events.stream().map(Event::getSequence))
            .containsExactlyElementsOf(LongStream.rangeClosed(1, events.size()).boxed().toList());
      }
    }
  }

  @Test
  void noRecordStopsTheScheduler() {
    Random random = new Random(1);
    try (Cluster cluster = new Cluster(2, Map.of())) {
      Scheduler scheduler = cluster.start(dataDir, 0);
      String quiet = cluster.poolOn(0);
      cluster.addPool(quiet);
      List<Command> seeds =
          List.of(
              Commands.submit("default", "job", 3),
              Commands.heartbeat("default", 1, 2),
              Commands.configure("default", 30_000));
      int unreadable = 0;
      for (int i = 0; i < 3_000; i++) {
        Command seed = seeds.get(random.nextInt(seeds.size()));
        seed.setRequestId("r" + i);
        boolean spoilt = random.nextBoolean();
        byte[] value = cluster.encode(seed);
        unreadable += spoilt ? 1 : 0;
        cluster.send(
            new ProducerRecord<>(
                cluster.topics.topicFor(seed).orElseThrow().name(),
                random.nextInt(2),
                spoilt ? "spoilt" : random.nextBoolean() ? null : "k" + random.nextInt(),
                spoilt ? spoil(value, random) : mutate(value, random)));
      }
      cluster.send(Commands.submit(quiet, "after", 1));

      assertThat(cluster.awaitPlacements("after", 1)).hasSize(1);
      assertThat(
              cluster.awaitEntries(
                  cluster.topics.rejections(),
                  unreadable,
                  entry -> entry.value().getPool().equals("spoilt")))
          .hasSize(unreadable)
          .extracting(entry -> entry.value().getCode())
          .containsOnly(RejectionCode.MALFORMED, RejectionCode.LIMIT);
      assertThat(scheduler.health()).isEqualTo(Health.READY);
    }
  }

  /** Never readable. */
  private static byte[] spoil(byte[] value, Random random) {
    return switch (random.nextInt(200) == 0 ? -1 : random.nextInt(5)) {
      case 0 -> null;
      case 1 -> Arrays.copyOf(value, random.nextInt(value.length));
      case 2 -> ByteBuffer.wrap(value).putInt(1, 1_000_000 + random.nextInt(20)).array();
      case 3 -> ByteBuffer.wrap(value).put(0, (byte) (2 + random.nextInt(250))).array();
      // The pool's name declares a length of a gigabyte.
      case 4 -> ByteBuffer.wrap(value).putInt(5, 0x80808080).put(9, (byte) 8).array();
      default -> ByteBuffer.allocate(900_000).putInt(1, 1_000_000_000 + random.nextInt(99)).array();
    };
  }

  /** Often readable, and then odd. */
  private static byte[] mutate(byte[] value, Random random) {
    for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
      value[5 + random.nextInt(value.length - 5)] ^= (byte) (1 << random.nextInt(8));
    }
    return value;
  }

  private static void submitToEach(Cluster cluster, List<String> pools, String job) {
    pools.forEach(pool -> cluster.send(Commands.submit(pool, job, 10)));
    assertThat(cluster.awaitPlacements(job, 10 * pools.size()))
        .extracting(Placement::getPool)
        .containsAll(pools);
  }

  private static int partitions(Scheduler scheduler) {
    return scheduler.metrics().get("berth_scheduler_partitions").intValue();
  }
}
