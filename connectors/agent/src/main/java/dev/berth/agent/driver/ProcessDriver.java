package dev.berth.agent.driver;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.agent.node.TaskUser;
import dev.berth.avro.Placement;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs each task in a session of its own: in a cgroup if it can, and else watched in /proc. */
public final class ProcessDriver implements TaskDriver {
  private final Path attempts;
  private final TaskAccounts accounts;
  private final ShellScripts scripts = new ShellScripts();
  private final TaskGroups groups;
  private final TaskSetup setup;
  private final TaskLauncher launcher;
  private final ProcessTable table;
  private final ProcessTask.Tools tools;
  private final Map<Long, ProcessTask> tasks = new HashMap<>();
  private long scanDueMs = -1;

  /**
   * @param caller runs work on the thread that calls this driver
   * @param background runs work that may block
   */
  public ProcessDriver(
      DataDirectory data,
      TaskSettings settings,
      long minFreeBytes,
      TaskAccounts accounts,
      long nodeCpu,
      Executor caller,
      Executor background)
      throws IOException {
    this.attempts = data.attempts();
    this.accounts = accounts;
    table = new ProcessTable(accounts);
    groups = new TaskGroups(settings, data, nodeCpu);
    try {
      setup = new TaskSetup(data, settings, minFreeBytes, accounts, scripts, groups);
      launcher =
          new TaskLauncher(
              scripts,
              groups.parent(),
              attempts,
              data.identity().incarnation(),
              (attemptId, line) -> caller.execute(() -> hear(attemptId, line)));
    } catch (IOException | RuntimeException e) {
      Optional.ofNullable(groups.parent()).ifPresent(Cgroup::removeIfUnused);
      throw e;
    }
    tools =
        new ProcessTask.Tools(
            scripts,
            launcher,
            setup,
            groups,
            this::table,
            new ProcessMemory(accounts, background),
            background,
            tasks::remove);
  }

  private void hear(long attemptId, String line) {
    ProcessTask task = tasks.get(attemptId);
    if (task != null) {
      task.hear(line);
    }
  }

  @Override
  public List<String> abilities() {
    return setup.abilities();
  }

  @Override
  public @Nullable List<String> cgroupFor(Placement placement) {
    Cgroup group = setup.groupFor(placement);
    return group == null ? null : group.directories();
  }

  @Override
  public void prepare(TaskLaunch launch, Consumer<String> progress)
      throws IOException, InterruptedException {
    setup.prepare(launch, progress);
  }

  @Override
  public void discard(RecordedAttempt attempt) {
    setup.discard(attempt);
  }

  @Override
  public void sweep(long beforeMs) throws IOException, InterruptedException {
    setup.sweep(beforeMs);
  }

  @Override
  public TaskHandle start(RecordedAttempt attempt, Runnable onNews) {
    try {
      launcher.launch(
          attempt.record(),
          accounts.changesUser() ? TaskUser.Other.owning(attempt.files().work()) : null);
    } catch (IOException e) {
      attempt.forestall(
          AttemptOutcome.byNodeFault("cannot launch it: " + SetupException.causeOf(e)));
    }
    return add(attempt, new ProcessTask(tools, attempt, false, onNews));
  }

  @Override
  public TaskHandle adopt(RecordedAttempt attempt) {
    return add(attempt, new ProcessTask(tools, attempt, true, () -> {}));
  }

  private TaskHandle add(RecordedAttempt attempt, ProcessTask task) {
    tasks.put(attempt.record().attemptId(), task);
    return task;
  }

  @Override
  public List<String> stopStrays(@Nullable String succeededIncarnation) {
    Set<String> wanted = tasks.values().stream().map(ProcessTask::mark).collect(Collectors.toSet());
    List<String> stopped =
        new StrayTasks(new ProcessTable(accounts), launcher)
            .stop(attempts, succeededIncarnation, wanted);
    for (Cgroup group : groups.others(tasks.keySet())) {
      new GroupedProcesses(group, -1, 0).signal("KILL", launcher);
      group.removePatiently();
    }
    return stopped;
  }

  @Override
  public void refresh(long nowMs) {
    scanDueMs = nowMs;
  }

  /** Scans for the first task that asks after a refresh. Tasks in cgroups seldom do. */
  private ProcessTable table() {
    if (scanDueMs < 0) {
      return table;
    }
    long sinceTicks = Long.MAX_VALUE;
    Set<Long> leaders = new HashSet<>();
    for (ProcessTask task : tasks.values()) {
      AttemptStatus.Started main = task.main();
      if (main != null) {
        sinceTicks = Math.min(sinceTicks, main.startTicks());
        leaders.add(main.pid());
      }
    }
    table.scan(scanDueMs, sinceTicks, leaders);
    scanDueMs = -1;
    return table;
  }

  @Override
  public Optional<String> probe() {
    Cgroup parent = groups.parent();
    Cgroup group = parent == null ? null : parent.child("trial");
    try {
      if (group != null) {
        groups.create(group, AttemptRecord.unknown(0));
      }
      Linux.output(
          Linux.bare(scripts.trial(group, accounts.usual(), attempts)).redirectErrorStream(true));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("a trial task failed: " + SetupException.causeOf(e));
    } finally {
      if (group != null) {
        group.removePatiently();
      }
    }
  }

  @Override
  public void close() throws IOException {
    groups.close(tasks.keySet());
    launcher.close();
  }
}
