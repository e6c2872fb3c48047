package dev.berth.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.benchmarks.core.Miscount;
import dev.berth.kafka.Connection;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A side in a process of its own, so that it can be killed and its CPU time told apart. The child
 * answers each byte of its input with whether it is active, and ends when its input does.
 */
public final class SideProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;

  SideProcess(Side side, Connection connection, Path dataDir) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@"
                    + System.getProperty("berth.root")
                    + "/connectors/cli/src/main/dist/lib/server.flags",
                "-cp",
                System.getProperty("java.class.path"),
                SideProcess.class.getName(),
                side.name(),
                connection.bootstrap(),
                connection.registry().toString(),
                connection.topics().prefix(),
                dataDir.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(UTF_8);
  }

  public static void main(String[] arguments) throws IOException {
    Connection connection = new Connection(arguments[1], arguments[2], arguments[3]);
    try (Side.Running side = Side.valueOf(arguments[0]).start(connection, Path.of(arguments[4]))) {
      while (System.in.read() >= 0) {
        System.out.println(side.active().getAsBoolean());
      }
    }
    System.exit(0);
  }

  /** Blocks until the side has been ready. */
  boolean isActive() {
    try {
      process.getOutputStream().write('?');
      process.getOutputStream().flush();
      String answer = answers.readLine();
      Miscount.check(answer != null, "a process ended by itself");
      return Boolean.parseBoolean(answer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** As {@code kill -9}. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
