package dev.berth.agent.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Durations;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The processes of one attempt, and those of its health command. */
final class ProcessTask implements TaskHandle {
  /** An order that the launcher has not carried out by then has died with it. */
  private static final long START_TIMEOUT_MS = 30_000;

  /** A relay that has not ended by then has been killed, or its pipe is held by an escapee. */
  private static final long RELAY_PATIENCE_MS = 500;

  private static final int RELAYS = 2;

  /** What all tasks share. */
  record Tools(
      ShellScripts scripts,
      TaskLauncher launcher,
      ProcessTable table,
      ProcessMemory memory,
      Executor background,
      LongConsumer forget) {}

  private final Tools tools;
  private final RecordedAttempt attempt;
  private final AttemptStatus status;
  private final boolean adopted;
  private final Runnable onNews;
  private final long orderedMs = Linux.uptimeMs();
  private @Nullable ProcessTree tree;
  private boolean unsupervised;
  private int relaysEnded;
  private long emptiedMs = Long.MAX_VALUE;
  private volatile @Nullable ProcessTree checkTree;
  private volatile boolean checking;

  ProcessTask(Tools tools, RecordedAttempt attempt, boolean adopted, Runnable onNews) {
    this.tools = tools;
    this.attempt = attempt;
    this.status = attempt.status();
    this.adopted = adopted;
    this.onNews = onNews;
    if (adopted && attempt.record().checked()) {
      // The last agent may have left one under way.
      checkTree = new ProcessTree(checkMark(), -1, 0);
    }
  }

  String mark() {
    return attempt.record().mark();
  }

  private String checkMark() {
    return mark() + "/check";
  }

  AttemptStatus.@Nullable Started main() {
    return status.started();
  }

  /** A line from the supervisor or a relay. The status file has it too, if the disk had room. */
  void hear(String line) {
    if (line.equals("relayed") && ++relaysEnded < RELAYS) {
      return;
    }
    if (attempt.record().disconnectAfterMs() != null) {
      // It may have been stopped by its supervisor before it exited.
      attempt.refresh();
    }
    status.apply(line);
    onNews.run();
  }

  @Override
  public Stage look(long nowMs) {
    AttemptStatus.Started main = status.started();
    if (main == null) {
      return awaitStart(nowMs);
    }
    ProcessTree processes = tree != null ? tree : ProcessTree.of(main, mark(), adopted);
    tree = processes;
    processes.update(tools.table());
    boolean exited = unsupervised || status.exitCode() != null;
    boolean checkIsOver = sweepCheck(exited);
    if (!exited) {
      if (processes.leaderLives()) {
        return Stage.RUNNING;
      }
      // In this order, since a supervisor writes the exit code before it ends.
      unsupervised = !main.supervisorLives();
      attempt.refresh();
      // The scan is older than the exit, so it may lack what the task started last.
      return Stage.ENDING;
    }
    if (!processes.living().isEmpty()) {
      return Stage.LINGERING;
    }
    emptiedMs = Math.min(emptiedMs, nowMs);
    return checkIsOver && isRelayed(nowMs) ? Stage.GONE : Stage.ENDING;
  }

  private Stage awaitStart(long nowMs) {
    attempt.refresh();
    boolean late = nowMs >= orderedMs + START_TIMEOUT_MS;
    if (late && !attempt.hasStarted()) {
      attempt.forestall(AttemptOutcome.byNodeFault("the node did not get to launch it"));
    }
    if (attempt.hasStarted()) {
      onNews.run();
      return Stage.STARTING;
    }
    return late || status.cause() != null || status.exitCode() != null
        ? Stage.GONE
        : Stage.STARTING;
  }

  /** A relay that is asleep has emptied its pipe. */
  private boolean isRelayed(long nowMs) {
    if (relaysEnded >= RELAYS) {
      return true;
    }
    AttemptFiles files = attempt.files();
    if ((!adopted && nowMs < emptiedMs + RELAY_PATIENCE_MS)
        || tools
            .table()
            .isAnyWriting(List.of(files.stdout().toString(), files.stderr().toString()))) {
      return false;
    }
    attempt.refresh();
    return true;
  }

  @Override
  public void signal(String name) {
    if (tree != null) {
      tree.signal(name, tools.launcher());
    }
  }

  @Override
  public CompletableFuture<Long> measureMemory(long limitBytes) {
    return tools.memory().measure(tree == null ? List.of() : tree.pids(), limitBytes);
  }

  @Override
  public CompletableFuture<Optional<String>> check(
      TaskLaunch launch, String command, long timeoutMs) {
    checking = true;
    return CompletableFuture.supplyAsync(
            () -> runCheck(launch, command, timeoutMs), tools.background())
        .whenComplete((fault, failure) -> checking = false);
  }

  private Optional<String> runCheck(TaskLaunch launch, String command, long timeoutMs) {
    String script = tools.scripts().checkScript(launch, command, checkMark());
    ProcessBuilder builder =
        Linux.bare(tools.scripts().asTaskUser()).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().put(AttemptRecord.MARK, checkMark());
    try {
      Process process = builder.start();
      ProcessStat leader = ProcessStat.read(process.pid());
      long startTicks = leader == null ? 0 : leader.startTicks();
      checkTree = new ProcessTree(checkMark(), process.pid(), startTicks);
      try (OutputStream input = process.getOutputStream()) {
        input.write(script.getBytes(UTF_8));
      }
      if (!process.waitFor(timeoutMs, TimeUnit.MILLISECONDS)) {
        return Optional.of("its command ran for more than " + Durations.format(timeoutMs));
      }
      return process.exitValue() == 0
          ? Optional.empty()
          : Optional.of("its command exited " + process.exitValue());
    } catch (IOException e) {
      return Optional.of("its command could not run: " + SetupException.causeOf(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("the agent is stopping");
    }
  }

  /** Kills what is left of a check that is over or has no task. Gives whether nothing is. */
  private boolean sweepCheck(boolean taskHasExited) {
    boolean over = !checking;
    ProcessTree check = checkTree;
    if (check != null) {
      check.update(tools.table());
      if (over && check.living().isEmpty()) {
        checkTree = null;
      } else if (over || taskHasExited) {
        check.signal("KILL", tools.launcher());
      }
    }
    return over && checkTree == null;
  }

  @Override
  public void cleanUp() {
    tools.forget().accept(attempt.record().attemptId());
  }
}
