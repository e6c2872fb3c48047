package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Answers as they are before and after the logs topic is made again, cut at a chosen place. */
class LogsTest {
  private static final String END_WITHOUT_FIRST =
      "{\"end\":true,\"missing\":[\"gone\"],\"lacks\":[{\"attemptId\":1,\"why\":\"gone\"}]}\n";

  private final StringBuilder printed = new StringBuilder();

  private static String piece(long position, long attempt, long offset, long skipped, String text) {
    return Json.object()
            .put("position", position)
            .put("attemptId", attempt)
            .put("offset", offset)
            .put("skipped", skipped)
            .put("last", text.isEmpty())
            .put("data", text.getBytes(UTF_8))
        + "\n";
  }

  private boolean copy(String... answers) throws IOException {
    Iterator<String> next = List.of(answers).iterator();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/x-ndjson");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(next.next().getBytes(UTF_8));
          }
        });
    server.start();
    try {
      RemoteJob job =
          new RemoteJob(Api.at("http://127.0.0.1:" + server.getAddress().getPort()), "p", "j", 1);
      return new Logs(job, (piece, data) -> printed.append(new String(data, UTF_8)))
          .copy(job.request("logs"));
    } finally {
      server.stop(0);
    }
  }

  @Test
  void printsEachByteOnceAndMissesNothingThatItHasPrinted() throws IOException {
    String before = piece(70, 1, 0, 0, "a") + piece(71, 1, 1, 0, "") + piece(72, 2, 0, 0, "bc");

    assertThat(copy(before, piece(0, 2, 1, 1, "cd") + END_WITHOUT_FIRST)).isTrue();
    assertThat(printed).hasToString("abcd");
  }

  @Test
  void missesBytesThatNeitherAnswerGave() throws IOException {
    assertThat(copy(piece(70, 1, 0, 0, "a"), piece(0, 1, 2, 2, "c") + "{\"end\":true}\n"))
        .isFalse();
    assertThat(printed).hasToString("ac");
  }

  @Test
  void missesTheRestOfAnAttemptWhoseEndItNeverSaw() throws IOException {
    assertThat(copy(piece(70, 1, 0, 0, "a"), END_WITHOUT_FIRST)).isFalse();
  }
}
