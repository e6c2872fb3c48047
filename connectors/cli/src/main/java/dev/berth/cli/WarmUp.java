package dev.berth.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.berth.cli.api.Json;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Does what client commands do, so that the launcher can list their classes for an archive. */
public final class WarmUp {
  private WarmUp() {}

  public static void main(String[] args) throws IOException {
    Logging.configure("");
    Subcommands.parserFor("").execute("--help");
    Source job = new Source("job", "{command: date, resources: {memory: 1Gi}, timeLimit: 1h}");
    Json.print(Json.of(SpecFile.readAll(job).get(0).toTree()));
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", WarmUp::answer);
    server.start();
    String url = "--url=http://127.0.0.1:" + server.getAddress().getPort();
    for (String line :
        List.of("status", "status job", "nodes", "events", "wait job", "hold job", "run -d date")) {
      List<String> words = new ArrayList<>(List.of(line.split(" ", -1)));
      words.add(1, url);
      Subcommands.parserFor(words.get(0)).execute(words.toArray(String[]::new));
    }
    System.exit(0);
  }

  /** One answer has enough in it for every command above. */
  private static void answer(HttpExchange exchange) throws IOException {
    String body =
        """
        {"state": "succeeded", "sequence": 1, "jobs": [{}], "tasks": [{}], "nodes": [{}], \
        "spec": {"task": {}}, "events": [{"sequence": 1, "timeMs": 0}]}
        """;
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
    }
  }
}
