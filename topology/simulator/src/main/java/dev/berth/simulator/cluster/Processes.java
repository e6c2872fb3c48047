package dev.berth.simulator.cluster;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's tasks, from their launch until the scheduler has seen them end. */
final class Processes {
  private final NavigableMap<Long, SimulatedTask> tasks = new TreeMap<>();
  private final NavigableSet<SimulatedTask> alive =
      new TreeSet<>(
          Comparator.<SimulatedTask>comparingLong(task -> task.endAtMs)
              .thenComparingLong(SimulatedTask::attemptId));

  /** Changes not yet sent, and ends not yet acknowledged. */
  private final NavigableMap<Long, SimulatedTask> toReport = new TreeMap<>();

  private boolean hasNews;
  private long lastAttemptId;

  /** Makes one attempt match its placement, which is null for a tombstone. */
  void follow(
      long attemptId, @Nullable Placement placement, long nowMs, long stopDelayMs, boolean spoilt) {
    SimulatedTask task = tasks.get(attemptId);
    if (task == null) {
      if (placement != null) {
        add(placement, nowMs, spoilt);
      }
    } else if (placement == null && task.ended) {
      tasks.remove(attemptId);
      toReport.remove(attemptId);
    } else if (placement == null || placement.getTask() == null) {
      task.orphaned = placement == null;
      stop(task, Outcome.STOPPED, nowMs, stopDelayMs);
    }
  }

  private void add(Placement placement, long nowMs, boolean spoilt) {
    boolean runs = placement.getTask() != null && !spoilt;
    SimulatedTask task =
        runs ? SimulatedTask.launch(placement, nowMs) : SimulatedTask.neverLaunched(placement);
    tasks.put(task.attemptId(), task);
    lastAttemptId = Math.max(lastAttemptId, task.attemptId());
    if (runs) {
      alive.add(task);
    }
    changed(task);
  }

  void stop(SimulatedTask task, Outcome outcome, long nowMs, long delayMs) {
    if (!task.stopping && !task.ended) {
      task.stopping = true;
      endAt(task, delayMs == NodeSpec.NEVER ? NodeSpec.NEVER : nowMs + delayMs, outcome, 0);
    }
  }

  void endAt(SimulatedTask task, long timeMs, Outcome outcome, int exitCode) {
    alive.remove(task);
    task.endAtMs = timeMs;
    task.stopping |= task.laterEndMs != null;
    task.outcome = outcome;
    task.exitCode = exitCode;
    alive.add(task);
  }

  void endThoseDue(long nowMs) {
    while (nextEndMs() <= nowMs) {
      SimulatedTask task = alive.first();
      alive.remove(task);
      if (task.laterEndMs == null || task.stopping) {
        task.ended = true;
      } else {
        task.endAtMs = task.laterEndMs;
        task.laterEndMs = null;
        alive.add(task);
      }
      changed(task);
    }
  }

  void changed(SimulatedTask task) {
    toReport.put(task.attemptId(), task);
    hasNews = true;
  }

  long lastAttemptId() {
    return lastAttemptId;
  }

  boolean hasNews() {
    return hasNews;
  }

  long nextEndMs() {
    return alive.isEmpty() ? NodeSpec.NEVER : alive.first().endAtMs;
  }

  List<SimulatedTask> alive(Predicate<SimulatedTask> wanted) {
    return alive.stream().filter(wanted).toList();
  }

  List<TaskReport> takeReports(boolean complete) {
    hasNews = false;
    if (!complete && toReport.isEmpty()) {
      return List.of();
    }
    List<TaskReport> reports = new ArrayList<>();
    (complete ? tasks : toReport).values().forEach(task -> reports.add(task.report()));
    for (SimulatedTask task : List.copyOf(toReport.values())) {
      if (task.ended && task.orphaned) {
        tasks.remove(task.attemptId());
      }
      if (!task.ended || task.orphaned) {
        toReport.remove(task.attemptId());
      }
    }
    return reports;
  }
}
