package dev.berth.agent;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Obeys the node's placements, once it has read those to their end. A record that is missing says
 * nothing, since the topic may be damaged. An attempt stays open until it has ended, its tombstone
 * has come and its output has been shipped.
 */
final class Attempts {
  private static final long LONGEST_REST_MS = 40;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final AgentSettings settings;
  private final String node;
  private final Starter starter;
  private final Ports ports;
  private final LogShipper shipper;
  private final Janitor janitor;
  private final ProcessTable processes = new ProcessTable();
  private final DataDirectory data;
  private final Attempt.Context context;
  private final ClosedMark closed;
  private final Answers answers;
  private final Map<Long, Order> unobeyed = new TreeMap<>();
  private final Map<Long, OpenAttempt> open = new TreeMap<>();
  private boolean caughtUp;
  private boolean leaving;

  Attempts(
      AgentSettings settings,
      DataDirectory data,
      Attempt.Context context,
      Starter starter,
      Ports ports,
      LogShipper shipper,
      Janitor janitor)
      throws IOException {
    this.settings = settings;
    this.node = data.identity().node();
    this.data = data;
    this.context = context;
    this.closed = new ClosedMark(data.closedMark());
    this.answers = new Answers(data, context, closed);
    this.starter = starter;
    this.ports = ports;
    this.shipper = shipper;
    this.janitor = janitor;
  }

  void adopt(long nowMs) throws IOException {
    // Every record is read before any is acted on, in case one is of a newer format.
    Map<AttemptFiles, AttemptRecord> left = new HashMap<>();
    for (AttemptFiles files : data.list()) {
      closed.opened(files.attemptId(), 0);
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

  /** The highest id that the node has had. */
  long lastAttemptId() {
    return closed.attemptId();
  }

  void receive(long attemptId, Order order) {
    if (order instanceof Order.Tombstone tombstone && !matters(attemptId, tombstone)) {
      unobeyed.remove(attemptId);
    } else {
      unobeyed.put(attemptId, order);
    }
  }

  /**
   * A tombstone from before an attempt's placement is a namesake's. If only a slow clock makes it
   * seem so, the scheduler writes another for the next complete heartbeat.
   */
  private boolean matters(long attemptId, Order.Tombstone tombstone) {
    OpenAttempt entry = open.get(attemptId);
    return entry == null
        ? answers.has(attemptId)
        : caughtUp || tombstone.timeMs() + Limits.CLOCK_SKEW_MS >= entry.attempt.placedMs();
  }

  /** A record that cannot be decoded overrides those before it, and orders nothing. */
  void cannotRead(long attemptId) {
    unobeyed.remove(attemptId);
  }

  void forgetPlacements() {
    caughtUp = false;
    unobeyed.clear();
  }

  void catchUp() {
    caughtUp = true;
  }

  void hear(long attemptId, String statusLine) {
    OpenAttempt entry = open.get(attemptId);
    if (entry != null) {
      entry.attempt.hear(statusLine);
    }
  }

  void markShipped(long attemptId) {
    OpenAttempt entry = open.get(attemptId);
    if (entry != null) {
      entry.shipped = true;
    }
  }

  /** Stops every task through no fault of its own, and launches no more. */
  void leave(long longestGraceMs) {
    leaving = true;
    for (OpenAttempt entry : open.values()) {
      long graceMs = Math.min(longestGraceMs, entry.attempt.record().stopGraceMs());
      entry.attempt.stop(Outcome.LOST, "its node was shut down", graceMs);
    }
  }

  /** Another agent had the node's name at that time, so nothing placed earlier is still wanted. */
  void fenceOff(long timeMs) {
    for (OpenAttempt entry : open.values()) {
      Attempt attempt = entry.attempt;
      if (attempt.placedMs() != 0 && attempt.placedMs() < timeMs) {
        attempt.stop(
            Outcome.LOST, "another agent has the node's name", attempt.record().stopGraceMs());
      }
    }
  }

  Set<String> liveMarks() {
    return open.values().stream()
        .filter(entry -> entry.attempt.hasStarted() && !entry.attempt.hasEnded())
        .map(entry -> entry.attempt.record().mark())
        .collect(Collectors.toSet());
  }

  boolean haveLeft() {
    return leaving && open.values().stream().allMatch(entry -> entry.attempt.hasEnded());
  }

  /** The least that any attempt here allows between heartbeats. */
  long shortestLeaseMs() {
    long shortestMs = Long.MAX_VALUE;
    for (OpenAttempt entry : open.values()) {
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
    if (caughtUp) {
      obey(nowMs);
    }
    List<Attempt> due = new ArrayList<>();
    long sinceTicks = Long.MAX_VALUE;
    for (OpenAttempt entry : open.values()) {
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
    closed.save();
    return open.values().stream()
        .mapToLong(entry -> entry.attempt.dueMs())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  boolean haveNews() {
    return answers.haveNews()
        || open.values().stream().anyMatch(entry -> entry.attempt.hasChanged());
  }

  /** What has changed, and as much else as the scope asks for. */
  List<TaskReport> takeReports(Heartbeats.Scope scope) {
    List<TaskReport> reports = answers.take(scope);
    for (OpenAttempt entry : open.values()) {
      TaskReport report = entry.takeReport(scope);
      // Without its time, it would be taken for the namesake that has been declined.
      if (report != null && (report.getPlacedMs() != 0 || !answers.has(report.getAttemptId()))) {
        reports.add(report);
      }
    }
    return reports;
  }

  private void obey(long nowMs) {
    List<Placed> fresh = new ArrayList<>();
    unobeyed.forEach(
        (attemptId, order) -> {
          OpenAttempt entry = open.get(attemptId);
          if (!(order instanceof Placed placed)) {
            answers.remove(attemptId);
            if (entry != null) {
              entry.acknowledged = true;
              entry.stop();
            }
          } else if (entry != null) {
            obey(entry, placed.placement());
          } else if (!answers.answerIfOld(placed.placement()) && !leaving) {
            fresh.add(placed);
          }
        });
    unobeyed.clear();
    if (!fresh.isEmpty()) {
      starter.start(fresh, nowMs).forEach(attempt -> add(attempt, false));
    }
  }

  private void obey(OpenAttempt entry, Placement placement) {
    entry.placed = entry.attempt.isPlacedBy(placement);
    if (!entry.placed) {
      answers.declineNamesake(placement);
      // A record that is older than the attempt may only be stale, so a tombstone must decide.
      if (placement.getPlacedMs() > entry.attempt.placedMs()) {
        entry.stop();
      }
      return;
    }
    answers.remove(placement.getAttemptId());
    entry.acknowledged = false;
    entry.attempt.learnPlacedMs(placement.getPlacedMs());
    if (placement.getTask() == null) {
      entry.stop();
    } else {
      starter.addHealthCheck(entry.attempt, placement);
    }
  }

  private void add(Attempt attempt, boolean adopted) {
    AttemptRecord record = attempt.record();
    AttemptLog log = new AttemptLog(settings, node, record, attempt.files(), adopted);
    OpenAttempt entry = new OpenAttempt(attempt, log, !adopted);
    open.put(record.attemptId(), entry);
    closed.opened(record.attemptId(), attempt.placedMs());
    if (attempt.hasEnded()) {
      log.end(attempt.hasStarted());
    }
    // In the same boot, the original of a copy has this output and more.
    entry.shipped =
        record.job().isEmpty()
            || (attempt.mayRunElsewhere() && record.bootId().equals(context.bootId()));
    ship(entry);
  }

  /** A copy's last chunk would cut short the log of a task that still runs on the original. */
  private void ship(OpenAttempt entry) {
    if (!entry.shipped
        && !entry.shipping
        && (entry.acknowledged || !entry.attempt.mayRunElsewhere())) {
      entry.shipping = true;
      shipper.follow(entry.log);
    }
  }

  /** Wraps up an attempt that has ended, and closes it if nothing more is owed. */
  private boolean settle(OpenAttempt entry) {
    Attempt attempt = entry.attempt;
    ship(entry);
    if (attempt.hasEnded() && !entry.wrappedUp) {
      entry.wrappedUp = true;
      ports.release(attempt.record());
      entry.log.end(attempt.hasStarted());
      shipper.wake();
    }
    if (!entry.wrappedUp || !entry.shipped || attempt.hasChanged() || !entry.acknowledged) {
      return false;
    }
    closed.closed(attempt.record().attemptId(), attempt.placedMs());
    attempt.files().note("closed");
    janitor.add(attempt.files(), System.currentTimeMillis());
    return true;
  }
}
