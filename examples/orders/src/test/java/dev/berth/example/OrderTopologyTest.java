package dev.berth.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.berth.test.BerthExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class OrderTopologyTest {
  private final AtomicInteger outages = new AtomicInteger();

  @RegisterExtension
  final BerthExtension berth =
      new BerthExtension()
          .handler(
              InvoiceWorker.HANDLER,
              task -> {
                if (outages.getAndDecrement() > 0) {
                  throw new IOException("the ledger is away");
                }
                return InvoiceWorker.invoice(task);
              });

  @Test
  void everyOrderGetsOneInvoice(@TempDir Path state) {
    Properties config = OrderApp.config(berth.settings());
    config.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    try (var app = new TopologyTestDriver(OrderTopology.build(berth.settings()), config)) {
      var orders =
          app.createInputTopic(
              OrderTopology.ORDERS, new StringSerializer(), new StringSerializer());
      var invoices =
          app.createOutputTopic(
              OrderTopology.INVOICES, new StringDeserializer(), new StringDeserializer());

      orders.pipeInput("order-1", "1000");
      orders.pipeInput("order-1", "1000");
      berth.exchange(app);
      assertEquals(List.of("1000 cents: pay 12.00"), invoices.readValuesToList());

      orders.pipeInput("order-2", "many");
      berth.exchange(app);
      assertEquals(
          List.of(
              "many cents: instance 0 failed: expected an amount in cents; noRetryOn rules out another try"),
          invoices.readValuesToList());

      outages.set(2);
      orders.pipeInput("order-3", "50");
      berth.exchange(app);
      assertEquals(List.of(), invoices.readValuesToList());
      berth.advance(Duration.ofSeconds(30));
      berth.exchange(app);
      assertEquals(List.of("50 cents: pay 0.60"), invoices.readValuesToList());

      orders.pipeInput("order-4", "9".repeat(200_000));
      berth.exchange(app);
      assertEquals(
          List.of(
              "9".repeat(20)
                  + " cents: refused: input: the limit is 131,072 bytes (128 KiB), found 200,000"),
          invoices.readValuesToList());
    }
  }
}
