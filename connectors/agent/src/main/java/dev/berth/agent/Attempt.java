package dev.berth.agent;

import dev.berth.avro.HealthCheck;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, from its launch or adoption until nothing is left of it. News only marks it as due;
 * it acts in {@link #advance}, on a scan of the processes that is newer than the news. It has ended
 * once its main process and every other have gone, so its room is really free when that is
 * reported.
 */
final class Attempt {
  /** Attempts are looked at together, on multiples of this, so that they share one scan. */
  private static final long LOOK_EVERY_MS = 250;

  private static final long LOOK_SOON_MS = 30;

  /** An order that the launcher has not carried out by then has died with it. */
  private static final long START_TIMEOUT_MS = 30_000;

  /** How long the supervisor has to act on a lapsed lease before the agent does. */
  private static final long SUPERVISOR_LEAD_MS = 500;

  private static final int MESSAGE_CHARS = 400;

  /** What all attempts share. */
  record Context(Launcher launcher, Lease lease, Endings endings, String bootId) {}

  private record Health(HealthWatch watch, HealthProbes.Probe probe) {}

  private record Stop(AttemptStatus.Cause cause, long graceMs) {}

  private final Context context;
  private final AttemptRecord record;
  private final AttemptFiles files;
  private final AttemptStatus status;
  private @Nullable ProcessTree tree;
  private @Nullable Health health;
  private @Nullable Stop order;
  private AttemptStatus.@Nullable Cause end;
  private boolean mainIsGone;
  private boolean termSent;
  private boolean changed;
  private long killAtMs = Long.MAX_VALUE;
  private long dueMs;
  private boolean wasOverMemory;

  private Attempt(Context context, AttemptRecord record, AttemptFiles files, AttemptStatus status) {
    this.context = context;
    this.record = record;
    this.files = files;
    this.status = status;
  }

  static Attempt launched(Context context, AttemptRecord record, AttemptFiles files) {
    Attempt attempt = new Attempt(context, record, files, new AttemptStatus());
    attempt.dueMs = nextLookMs(record.launchedUptimeMs());
    return attempt;
  }

  static Attempt unstarted(
      Context context, AttemptRecord record, AttemptFiles files, AttemptStatus.Cause cause) {
    Attempt attempt = new Attempt(context, record, files, new AttemptStatus());
    files.forestall(unstartedLine(cause));
    attempt.finish(cause);
    return attempt;
  }

  /**
   * Takes over what an earlier agent left. Processes from another boot or another directory are not
   * looked for.
   */
  static Attempt adopted(
      Context context, AttemptRecord record, AttemptFiles files, AttemptStatus status, long nowMs) {
    Attempt attempt = new Attempt(context, record, files, status);
    if (status.started() == null) {
      attempt.giveUp(new AttemptStatus.Cause(Outcome.LOST, "the agent stopped while launching it"));
    }
    if (record.bootId().equals(context.bootId()) && !status.inherited()) {
      attempt.takeIn(true);
    } else {
      attempt.finish(context.endings().of(record, status, files));
    }
    return attempt;
  }

  /** One that was closed, as it ended. */
  static Attempt recalled(Context context, AttemptFiles files) throws IOException {
    Attempt attempt = new Attempt(context, files.readRecord(), files, files.readStatus());
    attempt.finish(context.endings().of(attempt.record, attempt.status, files));
    return attempt;
  }

  /** With its id, this names the attempt. It is 0 if no placement has said. */
  long placedMs() {
    return record.placedMs() != 0 ? record.placedMs() : status.placedMs();
  }

  /** Whether a placement with this attempt's id is its own, and not that of a namesake. */
  boolean isPlacedBy(Placement placement) {
    if (placedMs() != 0 && placement.getPlacedMs() != 0) {
      return placedMs() == placement.getPlacedMs();
    }
    // The scheduler may no longer know the job of an attempt that it gave up long ago.
    if (placement.getJob().isEmpty()) {
      return true;
    }
    long brokerAheadMs = Math.max(0, context.lease().brokerTimeMs() - System.currentTimeMillis());
    boolean placedAfterItsExit =
        status.exitCode() != null
            && placement.getPlacedMs()
                > files.lastChangedMs() + brokerAheadMs + Limits.CLOCK_SKEW_MS;
    return !placedAfterItsExit
        && record.job().equals(placement.getJob())
        && record.jobId() == placement.getJobId()
        && record.instance() == placement.getInstance();
  }

  /** Takes the time from its own placement, if the first one had none. */
  void learnPlacedMs(long placedMs) {
    if (placedMs() == 0 && placedMs != 0) {
      status.apply("placed " + placedMs);
      // A status file that is there too early keeps the task from starting.
      if (hasStarted() || hasEnded()) {
        files.note("placed " + placedMs);
      }
    }
  }

  /**
   * Whether it may be running yet, and writing output, for the directory that this is a copy of.
   */
  boolean mayRunElsewhere() {
    return status.inherited() && status.exitCode() == null;
  }

  AttemptRecord record() {
    return record;
  }

  AttemptFiles files() {
    return files;
  }

  boolean hasStarted() {
    return status.started() != null;
  }

  boolean hasEnded() {
    return end != null;
  }

  /** Whether its report differs from the last one taken. */
  boolean hasChanged() {
    return changed;
  }

  long dueMs() {
    return end != null ? Long.MAX_VALUE : dueMs;
  }

  /** No process of this attempt began before this. */
  long startTicks() {
    return tree == null || end != null ? Long.MAX_VALUE : tree.startTicks();
  }

  /** Null until there is something to say. */
  @Nullable TaskReport takeReport() {
    changed = false;
    if (end == null && !hasStarted()) {
      return null;
    }
    TaskReport report = new TaskReport();
    report.setAttemptId(record.attemptId());
    report.setPlacedMs(placedMs());
    report.setHealthy(!record.checked() || status.healthy());
    report.setPorts(record.ports());
    report.setMessage(end == null ? "" : end.message());
    if (end != null) {
      report.setOutcome(end.outcome());
      report.setExitCode(end.outcome() == Outcome.START_FAILED ? null : status.exitCode());
    }
    return report;
  }

  boolean lacksHealthCheck() {
    return record.checked() && health == null && end == null;
  }

  void check(HealthCheck check, HealthProbes.Probe probe) {
    health = new Health(new HealthWatch(check, record.launchedUptimeMs(), status.healthy()), probe);
  }

  /** A line that the supervisor has also written to the status file, if the disk had room. */
  void hear(String line) {
    if (record.disconnectAfterMs() != null) {
      readStatus();
    }
    status.apply(line);
    takeIn(false);
    if (mainIsGone || order != null || health != null) {
      dueMs = 0;
    }
  }

  /** Ends an attempt whose launch has gone wrong, unless it has started after all. */
  void abandon(Outcome outcome, String message) {
    if (end == null) {
      AttemptStatus.Cause cause = new AttemptStatus.Cause(outcome, message);
      giveUp(cause);
      if (!hasStarted()) {
        finish(cause);
      }
    }
  }

  /** The first cause stands. A later order can only bring the KILL forward. */
  void stop(Outcome outcome, String message, long graceMs) {
    if (order == null || graceMs < order.graceMs()) {
      order = new Stop(new AttemptStatus.Cause(outcome, message), graceMs);
      dueMs = 0;
    }
  }

  void advance(ProcessTable table, long nowMs) {
    dueMs = nextLookMs(nowMs);
    ProcessTree processes = tree;
    if (processes == null) {
      awaitStart(nowMs);
      return;
    }
    processes.update(table);
    if (mainIsGone) {
      sweep(processes, nowMs);
    } else if (processes.mainLives()) {
      watch(processes, nowMs);
      signal(processes, nowMs);
    } else {
      // In this order, since a supervisor writes the exit code before it ends.
      boolean supervised = processes.supervisorLives();
      readStatus();
      mainIsGone = status.exitCode() != null || !supervised;
      dueMs = nowMs + LOOK_SOON_MS;
    }
  }

  private void awaitStart(long nowMs) {
    readStatus();
    takeIn(false);
    if (tree != null) {
      dueMs = 0;
    } else if (status.cause() != null || mainIsGone) {
      finish(context.endings().of(record, status, files));
    } else if (nowMs >= record.launchedUptimeMs() + START_TIMEOUT_MS) {
      abandon(Outcome.LOST, "the node did not get to launch it");
    }
  }

  private void watch(ProcessTree processes, long nowMs) {
    long usedBytes = record.memoryBytes() > 0 ? processes.memoryOver(record.memoryBytes()) : 0;
    // One look can count a parent's memory twice, while its child has not yet loaded a program.
    boolean stillOver = usedBytes > 0 && wasOverMemory;
    wasOverMemory = usedBytes > 0;
    if (stillOver) {
      String asked = Quantities.format("memory", record.memoryBytes());
      stop(
          Outcome.OUT_OF_MEMORY,
          "it used %s of memory and had asked for %s; raise resources.memory"
              .formatted(Endings.bytes(usedBytes), asked),
          0);
    }
    Long leaseMs = record.disconnectAfterMs();
    if (leaseMs != null && context.lease().hasLapsed(leaseMs + SUPERVISOR_LEAD_MS, nowMs)) {
      readStatus();
      stop(Outcome.DISCONNECTED, "", Math.max(0, record.stopGraceMs() - SUPERVISOR_LEAD_MS));
    }
    Health checks = health;
    if (checks != null && order == null && status.cause() == null) {
      if (checks.watch().dueMs() <= nowMs) {
        checks.watch().begin();
        checks.probe().run(fault -> checked(checks.watch(), fault));
      }
      dueMs = Math.min(dueMs, checks.watch().dueMs());
    }
  }

  private void checked(HealthWatch watch, Optional<String> fault) {
    if (end != null || mainIsGone || order != null) {
      return;
    }
    watch.finish(fault.isEmpty(), Host.uptimeMs());
    dueMs = Math.min(dueMs, watch.dueMs());
    if (status.healthy() != fault.isEmpty()) {
      note("healthy " + fault.isEmpty());
      changed = true;
    }
    if (watch.hasFailed()) {
      stop(
          Outcome.UNHEALTHY,
          "%d health checks in a row failed; the last: %s"
              .formatted(HealthWatch.FAILURES, fault.orElse("")),
          record.stopGraceMs());
    }
  }

  /** What the main process leaves behind gets TERM, and KILL after the same grace as in a stop. */
  private void sweep(ProcessTree processes, long nowMs) {
    if (processes.living().isEmpty()) {
      finish(context.endings().of(record, status, files));
      return;
    }
    killAtMs = Math.min(killAtMs, nowMs + record.stopGraceMs());
    if (!termSent || nowMs >= killAtMs) {
      dueMs = nowMs + LOOK_SOON_MS;
    }
    signal(processes, nowMs);
  }

  private void signal(ProcessTree processes, long nowMs) {
    Stop due = order;
    if (due != null && nowMs + due.graceMs() < killAtMs) {
      killAtMs = nowMs + due.graceMs();
      if (!mainIsGone) {
        note("stopping %s %s %s".formatted(due.cause().outcome(), killAtMs, line(due.cause())));
      }
    }
    killAtMs = Math.min(killAtMs, status.killAtMs());
    if (killAtMs == Long.MAX_VALUE) {
      return;
    }
    if (nowMs >= killAtMs) {
      processes.signal(Launcher.Signal.KILL, context.launcher());
    } else if (!termSent) {
      processes.signal(Launcher.Signal.TERM, context.launcher());
    }
    termSent = true;
    dueMs = Math.min(dueMs, Math.max(killAtMs, nowMs + LOOK_SOON_MS));
  }

  /** A stop that shows up in the file is the supervisor's, which sends its own TERM. */
  private void readStatus() {
    boolean wasStopping = status.cause() != null;
    files.readStatusInto(status);
    termSent |= !wasStopping && status.cause() != null;
  }

  private void takeIn(boolean adopted) {
    AttemptStatus.Started started = status.started();
    if (tree == null && started != null) {
      tree = new ProcessTree(started, record.mark(), adopted);
      changed = true;
    }
    mainIsGone |= status.exitCode() != null;
  }

  /** Makes sure that the task never starts, unless it just has. */
  private void giveUp(AttemptStatus.Cause cause) {
    String line = unstartedLine(cause);
    if (files.forestall(line)) {
      status.apply(line);
    } else {
      readStatus();
    }
  }

  private void finish(AttemptStatus.Cause cause) {
    end = new AttemptStatus.Cause(cause.outcome(), line(cause));
    changed = true;
    files.removeStartScript();
  }

  private void note(String line) {
    files.note(line);
    status.apply(line);
  }

  private static String unstartedLine(AttemptStatus.Cause cause) {
    return "unstarted " + cause.outcome() + " " + line(cause);
  }

  private static String line(AttemptStatus.Cause cause) {
    return Text.printable(Text.clip(cause.message(), MESSAGE_CHARS));
  }

  private static long nextLookMs(long nowMs) {
    return (nowMs / LOOK_EVERY_MS + 1) * LOOK_EVERY_MS;
  }
}
