package dev.berth.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.avro.Command;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Reply;
import dev.berth.client.BerthClient;
import dev.berth.client.BerthSerdes;
import dev.berth.client.JobBuilder;
import dev.berth.kafka.Futures;
import dev.berth.worker.Task;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WithBrokerTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @RegisterExtension
  final BerthExtension berth =
      new BerthExtension().withBroker().producer("orders").handler("echo", Task::input);

  private Map<String, Object> config(Map<String, Object> more) {
    Map<String, Object> config = new HashMap<>(more);
    config.put("bootstrap.servers", berth.settings().get("bootstrap.servers"));
    return config;
  }

  @Test
  void aSubmissionCommitsWithItsTransactionAndAConsumerGroupGetsItsOutcome() {
    String prefix = berth.settings().get("berth.prefix");
    try (var producer =
        new KafkaProducer<>(
            config(Map.of("transactional.id", prefix)),
            new StringSerializer(),
            BerthSerdes.commands(berth.settings()).serializer())) {
      producer.initTransactions();
      for (String order : List.of("aborted", "committed")) {
        producer.beginTransaction();
        Command command =
            JobBuilder.submission(
                "default", JobBuilder.handler("echo").input(order).build(), order);
        Futures.join(
            producer.send(new ProducerRecord<>(prefix + ".producer.orders", "default", command)));
        if (order.equals("aborted")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
    }
    Map<String, Object> group =
        Map.of(
            "group.id",
            prefix,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed");
    try (var consumer =
        new KafkaConsumer<>(
            config(group),
            new StringDeserializer(),
            BerthSerdes.outcomes(berth.settings()).deserializer())) {
      consumer.subscribe(List.of(prefix + ".outcomes"));
      assertThat(consumer.poll(PATIENCE))
          .extracting(
              ConsumerRecord::key,
              record -> record.value().getRequestId(),
              record -> record.value().getResult())
          .containsExactly(tuple("default/job-1", "committed", UTF_8.encode("committed")));
    }
  }

  @Test
  void outcomesThatCameBeforeAnyoneAskedAreFound(BerthClient client) {
    List<CompletableFuture<Reply>> replies =
        IntStream.range(0, 200)
            .mapToObj(
                i ->
                    client.submitAsync(
                        JobBuilder.handler("echo").input("r" + i).serial("s").build(), "r" + i))
            .toList();
    assertThat(client.follow(replies.get(199).join(), status -> {})).succeedsWithin(PATIENCE);

    for (int i = 199; i >= 0; i -= 11) {
      assertThat(client.outcome(replies.get(i).join()))
          .succeedsWithin(PATIENCE)
          .returns(UTF_8.encode("r" + i), JobOutcome::getResult)
          .returns(i + 1L, JobOutcome::getJobId);
    }
  }
}
