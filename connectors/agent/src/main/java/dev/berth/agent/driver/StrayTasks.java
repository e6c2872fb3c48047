package dev.berth.agent.driver;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops the tasks whose records are gone: those of this directory that no live attempt has, and
 * those of a removed directory that had this path or the incarnation that this one succeeds. They
 * count as lost and run again, and no other agent will ever look after them.
 */
final class StrayTasks {
  private static final Logger LOG = LoggerFactory.getLogger(StrayTasks.class);

  /** How Linux shows a working directory that has been removed. */
  private static final String REMOVED = " (deleted)";

  private static final long GRACE_MS = 10_000;
  private static final long LOOK_EVERY_MS = 50;

  private final ProcessTable table;
  private final TaskLauncher launcher;
  private final Map<String, ProcessTree> strays = new HashMap<>();

  StrayTasks(ProcessTable table, TaskLauncher launcher) {
    this.table = table;
    this.launcher = launcher;
  }

  List<String> stop(Path attempts, @Nullable String succeeds, Set<String> wantedMarks) {
    look();
    for (ProcessStat task : table.sessionLeaders()) {
      ProcessStat supervisor = table.get(task.parent());
      String mark = table.markOf(task);
      if (supervisor == null || mark == null || wantedMarks.contains(mark)) {
        continue;
      }
      Path directory = ProcessStat.workingDirectory(supervisor.pid());
      String name = ProcessTable.link(directory);
      boolean removed =
          name.equals(attempts + REMOVED)
              || (name.endsWith(REMOVED) && mark.startsWith(succeeds + "/"));
      // A launcher leads the supervisor's session for as long as its own agent runs.
      if (removed ? table.get(supervisor.session()) == null : isSameFile(directory, attempts)) {
        strays.put(mark, new ProcessTree(mark, task.pid(), task.startTicks()));
      }
    }
    if (!strays.isEmpty()) {
      LOG.warn("stopping tasks whose records were removed: {}", strays.size());
      look();
      strays.values().forEach(tree -> tree.signal("TERM", launcher));
      long killAtMs = Linux.uptimeMs() + GRACE_MS;
      while (look() && Linux.uptimeMs() < killAtMs) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LOOK_EVERY_MS));
      }
      strays.values().forEach(tree -> tree.signal("KILL", launcher));
    }
    return List.copyOf(strays.keySet());
  }

  /** Gives whether any stray lives. */
  private boolean look() {
    table.scan(Linux.uptimeMs(), 0, Set.of());
    strays.values().forEach(tree -> tree.update(() -> table));
    return strays.values().stream().anyMatch(tree -> !tree.living().isEmpty());
  }

  private static boolean isSameFile(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (IOException e) {
      return false;
    }
  }
}
