package dev.berth.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What living supervisors show. Each works in the directory of attempts that it was launched from,
 * whatever has become of that directory's name.
 */
final class Supervisors {
  /** How Linux shows a working directory that has been removed. */
  private static final String REMOVED = " (deleted)";

  private static final long STRAY_GRACE_MS = 10_000;
  private static final long LOOK_EVERY_MS = 50;

  /** Where the supervisors that a directory's records name are working. */
  enum Found {
    NOWHERE,
    HERE,
    ELSEWHERE
  }

  private Supervisors() {}

  static Found find(List<AttemptFiles> open, Path attempts, String bootId) throws IOException {
    for (AttemptFiles files : open) {
      AttemptStatus status = files.readStatus();
      AttemptStatus.Started started = status.started();
      if (started != null
          && !status.inherited()
          && files.readRecord().bootId().equals(bootId)
          && started.supervisorLives()) {
        try {
          return Files.isSameFile(workingDirectory(started.supervisorPid()), attempts)
              ? Found.HERE
              : Found.ELSEWHERE;
        } catch (IOException e) {
          Agent.LOG.debug("the supervisor of {} has just gone, or is another user's", files, e);
        }
      }
    }
    return Found.NOWHERE;
  }

  /**
   * Stops the tasks whose records are gone: those of this directory that no live attempt has, and
   * those of a removed directory that had this path or the incarnation that this one succeeds. They
   * count as lost and run again, and no other agent will ever look after them.
   */
  static void stopStrays(
      Path attempts, @Nullable String succeeds, Set<String> liveMarks, Launcher launcher) {
    ProcessTable table = new ProcessTable();
    table.scan(Host.uptimeMs(), 0);
    List<ProcessTree> strays = new ArrayList<>();
    for (ProcessStat task : table.sessionLeaders()) {
      ProcessStat supervisor = table.get(task.parent());
      String directory = nameOfWorkingDirectory(task.parent());
      String mark = table.markOf(task);
      if (supervisor == null || mark == null || liveMarks.contains(mark)) {
        continue;
      }
      boolean removed =
          directory.equals(attempts + REMOVED)
              || (directory.endsWith(REMOVED) && mark.startsWith(succeeds + "/"));
      // A launcher leads the supervisor's session for as long as its own agent runs.
      if (removed ? table.get(supervisor.session()) == null : worksIn(supervisor, attempts)) {
        AttemptStatus.Started main =
            new AttemptStatus.Started(task.pid(), task.startTicks(), supervisor.pid());
        strays.add(new ProcessTree(main, mark, true));
      }
    }
    if (!strays.isEmpty()) {
      Agent.LOG.warn("stopping tasks whose records were removed: {}", strays.size());
      stop(strays, table, launcher);
    }
  }

  private static void stop(List<ProcessTree> strays, ProcessTable table, Launcher launcher) {
    strays.forEach(tree -> tree.update(table));
    strays.forEach(tree -> tree.signal(Launcher.Signal.TERM, launcher));
    long killAtMs = Host.uptimeMs() + STRAY_GRACE_MS;
    while (Host.uptimeMs() < killAtMs
        && strays.stream().anyMatch(tree -> !tree.living().isEmpty())) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_EVERY_MS));
      table.scan(Host.uptimeMs(), 0);
      strays.forEach(tree -> tree.update(table));
    }
    strays.forEach(tree -> tree.signal(Launcher.Signal.KILL, launcher));
  }

  private static boolean worksIn(ProcessStat process, Path directory) {
    try {
      return Files.isSameFile(workingDirectory(process.pid()), directory);
    } catch (IOException e) {
      return false;
    }
  }

  private static Path workingDirectory(long pid) {
    return Path.of("/proc", String.valueOf(pid), "cwd");
  }

  /** Empty if the process is gone or is not ours to look at. */
  private static String nameOfWorkingDirectory(long pid) {
    try {
      return Files.readSymbolicLink(workingDirectory(pid)).toString();
    } catch (IOException e) {
      return "";
    }
  }
}
