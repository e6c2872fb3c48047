package dev.berth.agent.driver;

import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskUser;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs tasks as plain processes, each in a session of its own, and watches them in /proc. */
public final class ProcessDriver implements TaskDriver {
  private final Path attempts;
  private final TaskUser user;
  private final ShellScripts scripts;
  private final TaskLauncher launcher;
  private final ProcessTable table;
  private final ProcessTask.Tools tools;
  private final Map<Long, ProcessTask> tasks = new HashMap<>();

  /**
   * @param caller runs work on the thread that calls this driver
   * @param background runs work that may block
   */
  public ProcessDriver(DataDirectory data, TaskUser user, Executor caller, Executor background)
      throws IOException {
    this.attempts = data.attempts();
    this.user = user;
    scripts = new ShellScripts(user);
    table = new ProcessTable(user);
    launcher =
        new TaskLauncher(
            scripts,
            attempts,
            data.identity().incarnation(),
            (attemptId, line) -> caller.execute(() -> hear(attemptId, line)));
    ProcessMemory memory = new ProcessMemory(user, background);
    tools = new ProcessTask.Tools(scripts, launcher, table, memory, background, tasks::remove);
  }

  private void hear(long attemptId, String line) {
    ProcessTask task = tasks.get(attemptId);
    if (task != null) {
      task.hear(line);
    }
  }

  @Override
  public void prepare(TaskLaunch launch) throws IOException {
    launch.attempt().files().prepare(scripts.startScript(launch), launch.task().getInput(), user);
  }

  @Override
  public TaskHandle start(RecordedAttempt attempt, Runnable onNews) {
    try {
      launcher.launch(attempt.record());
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
    return new StrayTasks(new ProcessTable(user), launcher)
        .stop(attempts, succeededIncarnation, wanted);
  }

  @Override
  public void refresh(long nowMs) {
    long sinceTicks = Long.MAX_VALUE;
    Set<Long> leaders = new HashSet<>();
    for (ProcessTask task : tasks.values()) {
      AttemptStatus.Started main = task.main();
      if (main != null) {
        sinceTicks = Math.min(sinceTicks, main.startTicks());
        leaders.add(main.pid());
      }
    }
    table.scan(nowMs, sinceTicks, leaders);
  }

  @Override
  public Optional<String> probe() {
    try {
      Linux.output(Linux.bare(scripts.trial(attempts)).redirectErrorStream(true));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("a trial task failed: " + SetupException.causeOf(e));
    }
  }

  @Override
  public void close() throws IOException {
    launcher.close();
  }
}
