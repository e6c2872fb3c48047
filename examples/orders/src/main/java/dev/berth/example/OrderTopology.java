package dev.berth.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.RejectionCode;
import dev.berth.client.BerthSerdes;
import dev.berth.client.JobBuilder;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/** Submits a job for each order, and joins how it ended back to the order. */
final class OrderTopology {
  static final String ORDERS = "orders";
  static final String INVOICES = "invoices";

  /** The name given to {@code berth add-producer}. */
  private static final String PRODUCER = "orders";

  private static final String POOL = "default";
  private static final Serde<String> TEXT = Serdes.String();

  private OrderTopology() {}

  static Topology build(Map<String, String> settings) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> orders = builder.stream(ORDERS, Consumed.with(TEXT, TEXT));

    // The order's id is the request id, so an order that is sent twice is still one job.
    orders
        .map((id, order) -> KeyValue.pair(POOL, JobBuilder.submission(POOL, job(order), id)))
        .to("berth.producer." + PRODUCER, Produced.with(TEXT, BerthSerdes.commands(settings)));

    KStream<String, String> ended =
        builder.stream("berth.outcomes", Consumed.with(TEXT, BerthSerdes.outcomes(settings)))
            .filter((key, outcome) -> PRODUCER.equals(outcome.getProducer()))
            .map((key, outcome) -> KeyValue.pair(outcome.getRequestId(), describe(outcome)));

    // A submission that is refused makes no job, and so has no outcome. A conflict is a second
    // order under one id, whose first has an outcome.
    KStream<String, String> refused =
        builder.stream("berth.rejections", Consumed.with(TEXT, BerthSerdes.rejections(settings)))
            .filter(
                (key, refusal) ->
                    PRODUCER.equals(refusal.getProducer())
                        && refusal.getJobId() == null
                        && refusal.getCode() != RejectionCode.CONFLICT)
            .map(
                (key, refusal) ->
                    KeyValue.pair(refusal.getRequestId(), "refused: " + refusal.getMessage()));

    ended
        .merge(refused)
        .join(
            orders.toTable(Materialized.with(TEXT, TEXT)),
            (outcome, order) -> "%.20s cents: %s".formatted(order, outcome),
            Joined.with(TEXT, TEXT, TEXT))
        .to(INVOICES, Produced.with(TEXT, TEXT));
    return builder.build();
  }

  private static JobSpec job(String order) {
    return JobBuilder.handler(InvoiceWorker.HANDLER)
        .input(order)
        .timeLimit(Duration.ofMinutes(1))
        .retries(3)
        .backoff(Duration.ofSeconds(10), Duration.ofMinutes(5))
        .noRetryOn(InvoiceWorker.BAD_ORDER)
        .build();
  }

  private static String describe(JobOutcome outcome) {
    return outcome.getState() == JobState.SUCCEEDED
        ? UTF_8.decode(outcome.getResult()).toString()
        : outcome.getMessage();
  }
}
