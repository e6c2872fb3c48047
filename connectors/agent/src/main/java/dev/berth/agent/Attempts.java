package dev.berth.agent;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Makes the node's attempts match its placements, once it has read those to their end. An attempt
 * stays open until it has ended, its placement has gone and its output has been shipped.
 */
final class Attempts {
  private static final long LONGEST_REST_MS = 40;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** An open attempt, and what is still owed for it. */
  private static final class Open {
    final Attempt attempt;
    final AttemptLog log;
    boolean wrappedUp;
    boolean shipped;

    Open(Attempt attempt, AttemptLog log) {
      this.attempt = attempt;
      this.log = log;
    }
  }

  private final AgentSettings settings;
  private final String node;
  private final Starter starter;
  private final Ports ports;
  private final LogShipper shipper;
  private final Janitor janitor;
  private final ProcessTable processes = new ProcessTable();
  private final Map<Long, Placed> placements = new HashMap<>();
  private final Set<Long> unreadable = new HashSet<>();
  private final Set<Long> touched = new TreeSet<>();
  private final Map<Long, Open> open = new TreeMap<>();
  private boolean caughtUp;
  private boolean leaving;

  Attempts(
      AgentSettings settings,
      String node,
      Starter starter,
      Ports ports,
      LogShipper shipper,
      Janitor janitor) {
    this.settings = settings;
    this.node = node;
    this.starter = starter;
    this.ports = ports;
    this.shipper = shipper;
    this.janitor = janitor;
  }

  void adopt(DataDirectory data, Attempt.Context context, long nowMs) throws IOException {
    // Every record is read before any is acted on, in case one is of a newer format.
    Map<AttemptFiles, AttemptRecord> left = new HashMap<>();
    for (AttemptFiles files : data.list()) {
      if (files.readStatus().closed()) {
        janitor.add(files, files.lastChangedMs());
      } else {
        left.put(files, files.readRecord());
      }
    }
    left.forEach(
        (files, record) -> {
          ports.hold(record);
          add(Attempt.adopted(context, record, files, files.readStatus(), nowMs), true);
        });
  }

  int size() {
    return open.size();
  }

  /** A null placement is a tombstone. */
  void place(long attemptId, @Nullable Placed placed) {
    unreadable.remove(attemptId);
    if (placed == null) {
      placements.remove(attemptId);
    } else {
      placements.put(attemptId, placed);
    }
    if (caughtUp) {
      touched.add(attemptId);
    }
  }

  /** A placement that cannot be decoded is no tombstone, so its attempt is left as it is. */
  void cannotRead(long attemptId) {
    unreadable.add(attemptId);
  }

  void forgetPlacements() {
    caughtUp = false;
    unreadable.clear();
    placements.clear();
    touched.clear();
  }

  void catchUp() {
    caughtUp = true;
    touched.addAll(placements.keySet());
    touched.addAll(open.keySet());
  }

  void hear(long attemptId, String statusLine) {
    Open entry = open.get(attemptId);
    if (entry != null) {
      entry.attempt.hear(statusLine);
    }
  }

  void markShipped(long attemptId) {
    Open entry = open.get(attemptId);
    if (entry != null) {
      entry.shipped = true;
    }
  }

  /** Stops every task through no fault of its own, and launches no more. */
  void leave(long longestGraceMs) {
    leaving = true;
    for (Open entry : open.values()) {
      long graceMs = Math.min(longestGraceMs, entry.attempt.record().stopGraceMs());
      entry.attempt.stop(Outcome.LOST, "its node was shut down", graceMs);
    }
  }

  boolean haveLeft() {
    return leaving && open.values().stream().allMatch(entry -> entry.attempt.hasEnded());
  }

  /** The least that any attempt here allows between heartbeats. */
  long shortestLeaseMs() {
    long shortestMs = Long.MAX_VALUE;
    for (Open entry : open.values()) {
      Long leaseMs = entry.attempt.record().disconnectAfterMs();
      shortestMs = leaseMs == null ? shortestMs : Math.min(shortestMs, leaseMs);
    }
    return shortestMs;
  }

  /**
   * How long the node can do without the agent. A step costs a scan of the processes, a write to
   * the disk and a commit in the scheduler however little it has to tell, so it pays to gather news
   * while the cores have tasks enough.
   */
  long restMs() {
    long live = open.values().stream().filter(entry -> !entry.attempt.hasEnded()).count();
    return Math.min(LONGEST_REST_MS, live / CORES);
  }

  /** Does all that is due, and gives the time when more will be. */
  long step(long nowMs) {
    reconcile(nowMs);
    List<Attempt> due = new ArrayList<>();
    long sinceTicks = Long.MAX_VALUE;
    for (Open entry : open.values()) {
      sinceTicks = Math.min(sinceTicks, entry.attempt.startTicks());
      if (entry.attempt.dueMs() <= nowMs) {
        due.add(entry.attempt);
      }
    }
    if (!due.isEmpty()) {
      processes.scan(nowMs, sinceTicks);
      due.forEach(attempt -> attempt.advance(processes, nowMs));
    }
    open.values().removeIf(this::settle);
    return open.values().stream()
        .mapToLong(entry -> entry.attempt.dueMs())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  boolean haveNews() {
    return open.values().stream().anyMatch(entry -> entry.attempt.hasChanged());
  }

  /** What has changed, and as much else as the scope asks for. */
  List<TaskReport> takeReports(Heartbeats.Scope scope) {
    List<TaskReport> reports = new ArrayList<>();
    for (Open entry : open.values()) {
      Attempt attempt = entry.attempt;
      boolean repeat =
          attempt.hasEnded()
              ? scope != Heartbeats.Scope.CHANGES && !isAcknowledged(attempt)
              : scope == Heartbeats.Scope.COMPLETE;
      TaskReport report = attempt.hasChanged() || repeat ? attempt.takeReport() : null;
      if (report != null) {
        reports.add(report);
      }
    }
    return reports;
  }

  private void reconcile(long nowMs) {
    List<Placed> fresh = new ArrayList<>();
    for (long attemptId : touched) {
      Placed placed = placements.get(attemptId);
      Open entry = open.get(attemptId);
      if (entry == null) {
        if (placed != null && !leaving) {
          fresh.add(placed);
        }
      } else if (placed == null
          ? !unreadable.contains(attemptId)
          : placed.placement().getTask() == null) {
        entry.attempt.stop(Outcome.STOPPED, "", entry.attempt.record().stopGraceMs());
      } else if (placed != null) {
        starter.addHealthCheck(entry.attempt, placed.placement());
      }
    }
    touched.clear();
    if (!fresh.isEmpty()) {
      starter.start(fresh, nowMs).forEach(attempt -> add(attempt, false));
    }
  }

  private void add(Attempt attempt, boolean adopted) {
    AttemptLog log = new AttemptLog(settings, node, attempt.record(), attempt.files(), adopted);
    Open entry = new Open(attempt, log);
    open.put(attempt.record().attemptId(), entry);
    if (attempt.hasEnded()) {
      log.end(attempt.hasStarted());
    }
    if (attempt.record().job().isEmpty()) {
      entry.shipped = true;
    } else {
      shipper.follow(log);
    }
  }

  /** Wraps up an attempt that has ended, and closes it if nothing more is owed. */
  private boolean settle(Open entry) {
    Attempt attempt = entry.attempt;
    if (attempt.hasEnded() && !entry.wrappedUp) {
      entry.wrappedUp = true;
      ports.release(attempt.record());
      entry.log.end(attempt.hasStarted());
      shipper.wake();
    }
    if (!entry.wrappedUp || !entry.shipped || attempt.hasChanged() || !isAcknowledged(attempt)) {
      return false;
    }
    attempt.files().note("closed");
    janitor.add(attempt.files(), System.currentTimeMillis());
    return true;
  }

  private boolean isAcknowledged(Attempt attempt) {
    long id = attempt.record().attemptId();
    return caughtUp && !placements.containsKey(id) && !unreadable.contains(id);
  }
}
