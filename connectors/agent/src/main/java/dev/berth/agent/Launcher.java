package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The agent's end of launcher.sh, which is started again if it dies. */
final class Launcher implements AutoCloseable {
  enum Signal {
    TERM,
    KILL
  }

  private final ProcessBuilder builder;
  private final String script;
  private BiConsumer<Long, String> onStatusLine = (attemptId, line) -> {};
  private @Nullable Process process;

  Launcher(Shell shell, Path attempts, String incarnation) throws IOException {
    try (InputStream text =
        Objects.requireNonNull(Launcher.class.getResourceAsStream("launcher.sh"))) {
      script =
          "%sincarnation=%s\nstart_task() { %s; }\n"
              .formatted(
                  new String(text.readAllBytes(), UTF_8),
                  Shell.quote(incarnation),
                  shell.runStartScript());
    }
    builder = bare(shell.asAgent()).directory(attempts.toFile());
  }

  /**
   * Calls {@code onStatusLine}, on another thread, with an attempt's id and a line of its status.
   */
  void start(BiConsumer<Long, String> onStatusLine) throws IOException {
    this.onStatusLine = onStatusLine;
    running();
  }

  /** A process that inherits none of the agent's environment, and so none of its credentials. */
  static ProcessBuilder bare(List<String> command) {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PATH", Host.SYSTEM_PATH);
    return builder;
  }

  /** After a failure, some of the attempts may have been launched. None is ever ordered twice. */
  void launch(List<AttemptRecord> attempts) throws IOException {
    StringBuilder orders = new StringBuilder();
    for (AttemptRecord attempt : attempts) {
      // The braces make a syntax error of an order that the agent's death cuts short.
      orders.append("{ supervise ").append(attempt.attemptId());
      orders.append(' ').append(attempt.placedMs());
      orders.append(' ').append(attempt.stopGraceMs());
      orders.append(' ').append(Objects.toString(attempt.disconnectAfterMs(), ""));
      orders.append(" & }\n");
    }
    // A shell remembers its ended jobs until it is asked about them.
    send(running(), orders + "jobs >/dev/null\n");
  }

  /** Java cannot signal a group itself. Gives false if the launcher cannot be reached. */
  boolean signalGroup(long group, Signal signal) {
    try {
      send(running(), "{ kill -s " + signal + " -- -" + group + "; }\n");
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private Process running() throws IOException {
    Process current = process;
    if (current == null || !current.isAlive()) {
      Process started = builder.start();
      Host.daemon("launcher", () -> listen(started)).start();
      send(started, script);
      process = started;
      return started;
    }
    return current;
  }

  private static void send(Process shell, String text) throws IOException {
    OutputStream orders = shell.getOutputStream();
    orders.write(text.getBytes(UTF_8));
    orders.flush();
  }

  private void listen(Process shell) {
    try (BufferedReader lines = shell.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int space = line.indexOf(' ');
        onStatusLine.accept(Long.valueOf(line.substring(0, space)), line.substring(space + 1));
      }
    } catch (IOException e) {
      Agent.LOG.debug("the launcher has gone; its attempts' status files remain", e);
    }
  }

  /** The launcher carries out the orders it has, and then ends. */
  @Override
  public void close() throws IOException {
    if (process != null) {
      process.getOutputStream().close();
    }
  }
}
