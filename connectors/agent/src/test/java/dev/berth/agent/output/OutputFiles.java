package dev.berth.agent.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.berth.agent.node.Linux;
import dev.berth.avro.LogChunk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** What tests of output write, and how they read it back. */
public final class OutputFiles {
  private OutputFiles() {}

  public static String text(LogChunk chunk) {
    return UTF_8.decode(chunk.getData().duplicate()).toString();
  }

  public static String numbers(int last) {
    return IntStream.rangeClosed(1, last).mapToObj(n -> n + "\n").collect(joining());
  }

  public static long diskBytes(Path file) {
    String usage = Linux.run(List.of("du", "-k", file.toString())).orElseThrow();
    return 1_024 * Long.parseLong(usage.substring(0, usage.indexOf('\t')));
  }
}
