package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The little that the agent needs from Linux, besides its processes. */
final class Host {
  static final String SHELL = "/bin/sh";
  static final String SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private static final Path UPTIME = Path.of("/proc/uptime");
  private static final long PROGRAM_TIMEOUT_SECONDS = 60;

  private Host() {}

  static void requireLinux() {
    if (!Files.isReadable(UPTIME)) {
      throw new SetupException(
          "the agent needs Linux, with /proc mounted; on other systems run it in a container");
    }
  }

  /**
   * The agent's clock. Unlike {@link System#nanoTime} it can be read by a shell and by the next
   * agent, and unlike the date it never jumps.
   */
  static long uptimeMs() {
    String text = read(UPTIME);
    return Math.round(Double.parseDouble(text.substring(0, text.indexOf(' '))) * 1000);
  }

  static String bootId() {
    return read(Path.of("/proc/sys/kernel/random/boot_id"));
  }

  static String name() {
    return read(Path.of("/proc/sys/kernel/hostname"));
  }

  static int userId() {
    String status = read(Path.of("/proc/self/status"));
    return Integer.parseInt(status.substring(status.indexOf("\nUid:") + 1).split("\\s+", 4)[2]);
  }

  /** Finds a program in the system's directories, and failing that on the agent's own path. */
  static Optional<String> find(String program) {
    return Stream.of((SYSTEM_PATH + ":" + System.getenv().getOrDefault("PATH", "")).split(":"))
        .filter(directory -> directory.startsWith("/"))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst();
  }

  static String require(String program, String source) {
    return find(program)
        .orElseThrow(
            () ->
                new SetupException(
                    "the agent needs the program %s; install %s".formatted(program, source)));
  }

  /** Runs a program to its end, and gives its output if it succeeded. */
  static Optional<String> run(List<String> command) {
    return run(Launcher.bare(command));
  }

  static Optional<String> run(ProcessBuilder command) {
    try {
      Process process = command.redirectError(ProcessBuilder.Redirect.DISCARD).start();
      process.getOutputStream().close();
      CompletableFuture.delayedExecutor(PROGRAM_TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .execute(process::destroyForcibly);
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return process.waitFor() == 0 ? Optional.of(output.strip()) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, "berth-agent-" + name);
    thread.setDaemon(true);
    return thread;
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
