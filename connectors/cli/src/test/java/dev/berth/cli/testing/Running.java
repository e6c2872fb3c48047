package dev.berth.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** A process that a test started. Closing it kills it and what still descends from it. */
public final class Running implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Process process;
  private final Path in;
  private final Path out;
  private final Path err;

  Running(ProcessBuilder builder, String input) {
    try {
      in = Files.writeString(Files.createTempFile("berth", ".in"), input);
      out = Files.createTempFile("berth", ".out");
      err = Files.createTempFile("berth", ".err");
      builder.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** Waits for this text on stdout or stderr. */
  public Running awaitOutput(String text) {
    return awaitThat("output \"" + text + "\"", () -> out().contains(text) || err().contains(text));
  }

  /** Waits for a condition, and fails with the output as soon as the process ends without it. */
  public Running awaitThat(String what, BooleanSupplier condition) {
    try {
      await()
          .atMost(PATIENCE)
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(25))
          .until(() -> !process.isAlive() || condition.getAsBoolean());
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("timed out " + missing(what), e);
    }
    if (!condition.getAsBoolean()) {
      throw new AssertionError("exited " + process.exitValue() + " " + missing(what));
    }
    return this;
  }

  private String missing(String what) {
    return "without " + what + "\nstdout:\n" + out() + "\nstderr:\n" + err();
  }

  public Result awaitExit() {
    awaitThat("an exit", () -> !process.isAlive());
    return new Result(process.exitValue(), out(), err());
  }

  /** Sends a signal, such as INT, TERM, KILL or STOP, to this process alone. */
  public Running signal(String name) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().onExit().join();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asks it to stop, and waits until it has. */
  public Result stop() {
    process.destroy();
    return awaitExit();
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    descendants.forEach(ProcessHandle::destroyForcibly);
    List.of(in, out, err).forEach(file -> file.toFile().delete());
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
