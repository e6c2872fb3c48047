package dev.berth.cli.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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

  /** Starts another agent, and returns without waiting for its node. */
  public Running startAgent(String node, Path agentData, String... more) {
    List<String> args = new ArrayList<>(List.of("agent", "--dev", data.toString()));
    args.addAll(List.of("--node", node, "--data", agentData.toString()));
    args.addAll(List.of(more));
    return berth().start(args.toArray(String[]::new));
  }

  @Override
  public void close() {
    process.close();
  }
}
