package dev.berth.agent.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.Shell;
import dev.berth.agent.node.TaskUser;
import dev.berth.schemas.host.Daemons;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's end of launcher.sh, which is started again if it dies. */
final class TaskLauncher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskLauncher.class);
  private final ProcessBuilder builder;
  private final String script;
  private final BiConsumer<Long, String> onLine;
  private @Nullable Process process;

  /** Calls {@code onLine}, on another thread, with an attempt's id and a line of news. */
  TaskLauncher(
      ShellScripts shell,
      @Nullable Cgroup groups,
      Path attempts,
      String incarnation,
      BiConsumer<Long, String> onLine)
      throws IOException {
    this.onLine = onLine;
    try (InputStream text =
        Objects.requireNonNull(TaskLauncher.class.getResourceAsStream("launcher.sh"))) {
      script =
          "%sincarnation=%s\n%s"
              .formatted(
                  new String(text.readAllBytes(), UTF_8),
                  Shell.quote(incarnation),
                  shell.launcherDefinitions(groups));
    }
    builder = Linux.bare(shell.shellIn(null, null, "-s")).directory(attempts.toFile());
    running();
  }

  /**
   * After a failure it may have been launched all the same. None is ever ordered twice.
   *
   * @param user null for the agent's own
   */
  void launch(AttemptRecord attempt, TaskUser.@Nullable Other user) throws IOException {
    // The braces make a syntax error of an order that the agent's death cuts short.
    send(
        running(),
        "{ launch %s %s %s '%s' '%s' %s; }\n"
            .formatted(
                attempt.attemptId(),
                attempt.placedMs(),
                attempt.stopGraceMs(),
                Objects.toString(attempt.disconnectAfterMs(), ""),
                attempt.cgroup() == null ? "" : "grouped",
                user == null ? "" : user.uid() + " " + Integer.toUnsignedString(user.groupId())));
  }

  /** A negative target is a group. Java itself can signal no group, and send only TERM and KILL. */
  void signal(String name, List<Long> targets) {
    if (targets.isEmpty()) {
      return;
    }
    String ids = targets.stream().map(String::valueOf).collect(Collectors.joining(" "));
    try {
      send(running(), "{ send " + Shell.quote(name) + " " + ids + "; }\n");
    } catch (IOException e) {
      LOG.debug("cannot send {}", name, e);
    }
  }

  private Process running() throws IOException {
    Process current = process;
    if (current == null || !current.isAlive()) {
      Process started = builder.start();
      Daemons.thread("berth-agent-launcher", () -> listen(started)).start();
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
        onLine.accept(Long.valueOf(line.substring(0, space)), line.substring(space + 1));
      }
    } catch (IOException e) {
      LOG.debug("the launcher has gone; its attempts' status files remain", e);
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
