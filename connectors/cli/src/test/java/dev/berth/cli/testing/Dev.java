package dev.berth.cli.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.api.Request;
import dev.berth.cli.jobs.Document;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** A running {@code berth dev} on free ports. */
public record Dev(Running process, Path data, String http, String kafka, String registry)
    implements AutoCloseable {
  private static Dev shared;

  /**
   * The one that this JVM's tests share. It has 3 partitions, and the node {@code local} with 64
   * cpu in the pool {@code default}. Tests keep apart by job names, or by pools of their own.
   */
  public static synchronized Dev shared() {
    if (shared == null) {
      try {
        Path target = Files.createDirectories(Path.of("target").toAbsolutePath());
        Path data = Files.createTempDirectory(target, "dev");
        shared = start(Berth.command(), data, "--partitions", "3", "--cpu", "64");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** Returns once it is ready. */
  public static Dev start(Berth berth, Path data, String... more) {
    List<String> args = new ArrayList<>(List.of("dev", "--port", "0", "--data", data.toString()));
    args.addAll(List.of(more));
    Running process = berth.start(args.toArray(String[]::new));
    try {
      process.awaitOutput("Berth is ready");
      JsonNode endpoints = new ObjectMapper().readTree(data.resolve("endpoints.json").toFile());
      return new Dev(
          process,
          data,
          endpoints.get("http").asText(),
          endpoints.get("kafka").asText(),
          endpoints.get("registry").asText());
    } catch (IOException | AssertionError e) {
      process.close();
      throw new AssertionError("berth dev did not start", e);
    }
  }

  /** Client commands that talk to this one. */
  public Berth berth() {
    return Berth.command().with("BERTH_URL", http);
  }

  /** Reads from the API, which is quicker than starting a process. */
  public JsonNode get(String pool, String... path) {
    return Api.at(http).get(Request.inPool(pool, path));
  }

  /** Applies YAML through the API, and returns the last reply. */
  public JsonNode apply(String yaml) {
    JsonNode reply = null;
    for (SpecFile file : SpecFile.readAll(new Source("test", yaml))) {
      Document document = new Document(file.pool() == null ? "default" : file.pool(), file);
      reply = document.apply(Api.at(http), Document.Mode.PLAIN, Api.newRequestId());
    }
    return reply;
  }

  public void cancel(String job) {
    Api.at(http).post(Request.inPool("default", "jobs", job, "cancel"));
  }

  /** Waits until what the API has at this path meets the condition. */
  public JsonNode await(Predicate<JsonNode> condition, String pool, String... path) {
    return Awaitility.await(String.join("/", path))
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .ignoreException(GatewayRefusal.class)
        .until(() -> get(pool, path), condition);
  }

  public JsonNode awaitState(String job, String state) {
    return await(view -> view.get("state").asText().equals(state), "default", "jobs", job);
  }

  /** Starts another agent, and returns without waiting for its node. */
  public Running startAgent(String node, Path agentData, String... more) {
    List<String> args = new ArrayList<>(List.of("agent", "--dev", data.toString()));
    args.addAll(List.of("--node", node, "--data", agentData.toString()));
    args.addAll(List.of("--run-as", System.getProperty("user.name")));
    args.addAll(List.of(more));
    return berth().start(args.toArray(String[]::new));
  }

  @Override
  public void close() {
    process.close();
  }
}
