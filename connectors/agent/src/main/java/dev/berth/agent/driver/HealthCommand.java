package dev.berth.agent.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Durations;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs one task's health command beside it, and kills whatever that leaves behind. */
final class HealthCommand {
  private final ProcessTask.Tools tools;
  private final AttemptRecord attempt;
  private final @Nullable Cgroup group;
  private final String mark;
  private volatile @Nullable TaskProcesses processes;
  private volatile boolean running;

  HealthCommand(
      ProcessTask.Tools tools, AttemptRecord attempt, @Nullable Cgroup taskGroup, boolean adopted) {
    this.tools = tools;
    this.attempt = attempt;
    group = taskGroup == null || !attempt.checked() ? null : TaskGroups.ofChecks(taskGroup);
    mark = attempt.mark() + "/check";
    if (adopted && attempt.checked()) {
      // The last agent may have left one under way.
      processes = ledBy(-1, 0);
    }
  }

  private TaskProcesses ledBy(long pid, long startTicks) {
    return group != null
        ? new GroupedProcesses(group, pid, startTicks)
        : new ProcessTree(mark, pid, startTicks);
  }

  CompletableFuture<Optional<String>> start(TaskLaunch launch, String command, long timeoutMs) {
    running = true;
    return CompletableFuture.supplyAsync(() -> run(launch, command, timeoutMs), tools.background())
        .whenComplete((fault, failure) -> running = false);
  }

  private Optional<String> run(TaskLaunch launch, String command, long timeoutMs) {
    try {
      TaskSetup.Check check = tools.setup().check(launch, command, mark);
      if (group != null) {
        tools.groups().create(group, attempt);
      }
      ProcessBuilder builder =
          Linux.bare(tools.scripts().shellIn(group, check.user(), "-s"))
              .directory(new File("/"))
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
      builder.environment().put(AttemptRecord.MARK, mark);
      Process process = builder.start();
      ProcessStat leader = ProcessStat.read(process.pid());
      processes = ledBy(process.pid(), leader == null ? 0 : leader.startTicks());
      try (OutputStream input = process.getOutputStream()) {
        input.write(check.script().getBytes(UTF_8));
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
  boolean sweep(boolean taskHasExited) {
    boolean over = !running;
    TaskProcesses left = processes;
    if (left != null) {
      left.update(tools.table());
      if (over && left.living().isEmpty()) {
        processes = null;
      } else if (over || taskHasExited) {
        left.signal("KILL", tools.launcher());
      }
    }
    return over && processes == null;
  }

  void cleanUp() {
    if (group != null) {
      tools.background().execute(group::removePatiently);
    }
  }
}
