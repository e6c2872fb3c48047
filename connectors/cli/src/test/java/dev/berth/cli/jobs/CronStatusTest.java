package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.berth.cli.testing.Berth;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

/** Real runs are a minute apart, so the gateway's answers are given. */
class CronStatusTest {
  private static final String JOB =
      """
      "name": "nightly", "state": "waiting", "spec": {"cron": {}}, "runs": 3, "nextRunMs": 0,
      "lastRuns": [
        {"name": "nightly-3", "state": "failed", "message": "instance 0 failed: no disk"},
        {"name": "nightly-2", "state": "failed"},
        {"name": "nightly-1", "state": "succeeded"}]
      """;

  @Test
  void theListAndThePageSayHowTheLastRunsEnded() throws IOException {
    HttpServer gateway =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write("{%1$s, \"jobs\": [{%1$s}]}".formatted(JOB).getBytes(UTF_8));
          }
        });
    gateway.start();
    try {
      Berth berth =
          Berth.command().with("BERTH_URL", "http://127.0.0.1:" + gateway.getAddress().getPort());

      assertThat(berth.run("status").succeeds().out()).contains("last 2 runs failed; next run");
      assertThat(berth.run("status", "nightly").succeeds().out())
          .startsWith("nightly waiting; last 2 runs failed\n")
          .containsPattern(
              "nightly-3 +failed .* no disk\nnightly-2 +failed .*\nnightly-1 +succeeded");
    } finally {
      gateway.stop(0);
    }
  }
}
