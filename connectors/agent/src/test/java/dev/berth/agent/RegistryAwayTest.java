package dev.berth.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.berth.embedded.SharedKafka;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.TopicSetup;
import dev.berth.schemas.wire.ValueWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class RegistryAwayTest {
  @Test
  void anAgentWaitsForTheRegistryOrItsCopy(@TempDir Path data) throws IOException {
    String prefix = SharedKafka.newPrefix();
    Connection scheduler = new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), prefix);
    TopicSetup.create(scheduler, 1, 1);
    AtomicInteger asked = new AtomicInteger();
    HttpServer away =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    away.createContext(
        "/",
        exchange -> {
          asked.incrementAndGet();
          exchange.sendResponseHeaders(503, -1);
          exchange.close();
        });
    away.start();
    String url = "http://127.0.0.1:" + away.getAddress().getPort();
    Connection node =
        new Connection(scheduler.bootstrap(), url, prefix, Map.of("max.retries", "0"));

    try {
      CompletableFuture<Agent> starting =
          CompletableFuture.supplyAsync(
              () -> Agent.start(node, TestNode.settings(data, "fresh").build()));
      await().atMost(Duration.ofMinutes(1)).until(() -> asked.get() > 1 || starting.isDone());
      assertThat(starting).isNotDone();

      scheduler.topics().all().forEach(each -> ValueWriter.register(scheduler.registry(), each));
      scheduler.registry().saveCopy();

      try (Agent agent = Futures.join(starting)) {
        assertThat(agent.node()).isEqualTo("fresh");
      }
    } finally {
      away.stop(0);
    }
  }
}
