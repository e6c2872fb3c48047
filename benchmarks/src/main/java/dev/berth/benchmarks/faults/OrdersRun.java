package dev.berth.benchmarks.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Outcome;
import dev.berth.avro.PoolSpec;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Requester;
import dev.berth.kafka.TopicReader;
import dev.berth.kafka.TopicSetup;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Sends orders through examples/orders, and kills its application, its worker and the scheduler in
 * turn.
 */
final class OrdersRun {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final long NODE_TIMEOUT_MS = 5_000;

  /**
   * @param wrong orders with no invoice, several, or another's
   * @param leastOpenAtAKill the fewest orders that had no invoice yet when a part was killed
   * @param handledAgain attempts that were lost with a worker
   */
  record Result(
      int orders,
      long wrong,
      long extraOutcomes,
      int kills,
      int leastOpenAtAKill,
      long handledAgain,
      int crashes) {
    boolean isClean() {
      return wrong == 0 && extraOutcomes == 0 && crashes == 0 && leastOpenAtAKill > 0;
    }
  }

  private final ProcessCluster cluster;
  private final Map<String, List<String>> invoices = new HashMap<>();
  private int sent;

  OrdersRun(Path directory) {
    cluster = new ProcessCluster(directory);
  }

  Result run(int orders, int rounds) throws IOException, InterruptedException {
    try {
      List<Part> victims = start();
      int kills = rounds * victims.size();
      int leastOpen = Integer.MAX_VALUE;
      Connection kafka = cluster.connection();
      try (KafkaProducer<String, byte[]> producer = kafka.producer(Map.of("linger.ms", 5));
          KafkaConsumer<String, byte[]> consumer = kafka.consumer(Map.of())) {
        consumer.assign(
            consumer.partitionsFor("invoices").stream()
                .map(each -> new TopicPartition(each.topic(), each.partition()))
                .toList());
        consumer.seekToBeginning(List.of());
        for (int kill = 1; kill <= kills; kill++) {
          int before = sent;
          while (sent < (long) orders * kill / kills) {
            var unused =
                producer.send(
                    new ProducerRecord<>(
                        "orders", "order-" + sent, Integer.toString(100 * sent++).getBytes(UTF_8)));
          }
          // Once these orders flow, and long before they are through.
          read(consumer, () -> invoices.size() > before);
          Part victim = victims.get(kill % victims.size());
          victim.kill();
          leastOpen = Math.min(leastOpen, sent - invoices.size());
          cluster.heal();
        }
        read(consumer, () -> invoices.size() >= orders);
        // Once it is dead, it can add no repeat behind what is read.
        victims.get(0).kill();
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        read(
            consumer,
            () ->
                ends.entrySet().stream()
                    .allMatch(end -> consumer.position(end.getKey()) >= end.getValue()));
      }
      return judge(kills, leastOpen);
    } finally {
      cluster.stop();
    }
  }

  private List<Part> start() throws IOException, InterruptedException {
    cluster.startKafka();
    try (TopicSetup setup = new TopicSetup(cluster.connection())) {
      setup.producers().add("orders");
    }
    List<Part> parts =
        List.of(
            cluster.add(Part.Kind.ORDER_APP, "app"),
            cluster.add(Part.Kind.INVOICE_WORKER, "worker"),
            cluster.add(Part.Kind.SCHEDULER, "scheduler"));
    cluster.heal();
    try (Requester requester = Requester.open(cluster.connection())) {
      PoolSpec pool = PoolSpec.newBuilder().setNodeTimeoutMs(NODE_TIMEOUT_MS).build();
      requester.await(Command.newBuilder().setConfigure(new ConfigurePool(pool)).build(), PATIENCE);
    }
    return parts;
  }

  private void read(KafkaConsumer<String, byte[]> consumer, BooleanSupplier done) {
    long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
    while (!done.getAsBoolean()) {
      Miscount.check(
          System.nanoTime() < deadlineNs,
          invoices.size() + " of " + sent + " orders have an invoice");
      consumer
          .poll(Duration.ofMillis(20))
          .forEach(
              record ->
                  invoices
                      .computeIfAbsent(record.key(), id -> new ArrayList<>())
                      .add(new String(record.value(), UTF_8)));
    }
  }

  private Result judge(int kills, int leastOpen) {
    long wrong =
        IntStream.range(0, sent)
            .filter(
                order ->
                    !List.of(
                            "%d cents: pay %d.%02d"
                                .formatted(100 * order, 120 * order / 100, 120 * order % 100))
                        .equals(invoices.get("order-" + order)))
            .count();
    Topics topics = cluster.connection().topics();
    long lost =
        all(topics.events()).stream()
            .flatMap(batch -> batch.getEvents().stream())
            .filter(
                event ->
                    event.getAttemptEnded() != null
                        && event.getAttemptEnded().getOutcome() == Outcome.LOST)
            .count();
    return new Result(
        sent,
        wrong,
        all(topics.outcomes()).size() - (long) sent,
        kills,
        leastOpen,
        lost,
        cluster.crashes());
  }

  private <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    List<T> values = new ArrayList<>();
    try (TopicReader<T> reader =
        new TopicReader<>(
            cluster.connection(), Reading.of(topic), entry -> values.add(entry.value()))) {
      reader.readToEnd();
    }
    return values;
  }
}
