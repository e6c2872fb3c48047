package dev.berth.agent;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Turns new placements into attempts. A batch of them is recorded, forced to the disk once, and
 * only then handed to the launcher, so no crash leaves a process without its record.
 */
final class Starter {
  private static final String CUT_OFF = "the node was cut off before it could launch it";

  private final AgentSettings settings;
  private final DataDirectory data;
  private final Attempt.Context context;
  private final Shell shell;
  private final TaskEnvironment environment;
  private final Ports ports;
  private final HealthProbes probes;

  Starter(
      AgentSettings settings,
      DataDirectory data,
      Attempt.Context context,
      Shell shell,
      TaskEnvironment environment,
      Ports ports,
      HealthProbes probes) {
    this.settings = settings;
    this.data = data;
    this.context = context;
    this.shell = shell;
    this.environment = environment;
    this.ports = ports;
    this.probes = probes;
  }

  /** Gives an attempt for each placement, holding its ports. One that cannot start has ended. */
  List<Attempt> start(List<Placed> batch, long nowMs) {
    long freeBytes = data.freeBytes();
    List<Attempt> attempts = new ArrayList<>();
    for (Placed placed : batch) {
      Attempt attempt = prepare(placed, freeBytes, nowMs);
      ports.hold(attempt.record());
      attempts.add(attempt);
    }
    try {
      if (!attempts.stream().allMatch(Attempt::hasEnded)) {
        data.forceAttempts();
        context.launcher().launch(stillWanted(attempts));
      }
    } catch (IOException e) {
      String message = "cannot launch it: " + SetupException.causeOf(e);
      attempts.forEach(attempt -> attempt.abandon(Outcome.START_FAILED, message));
    }
    return attempts;
  }

  /** A disk can stall for longer than a lease lasts. */
  private List<AttemptRecord> stillWanted(List<Attempt> attempts) {
    long nowMs = Host.uptimeMs();
    for (Attempt attempt : attempts) {
      Long leaseMs = attempt.record().disconnectAfterMs();
      if (leaseMs != null && context.lease().hasLapsed(leaseMs, nowMs)) {
        attempt.abandon(Outcome.DISCONNECTED, CUT_OFF);
      }
    }
    return attempts.stream().filter(attempt -> !attempt.hasEnded()).map(Attempt::record).toList();
  }

  /** An adopted attempt gets its check back from its placement. */
  void addHealthCheck(Attempt attempt, Placement placement) {
    TaskSpec task = placement.getTask();
    if (attempt.lacksHealthCheck() && task.getHealth() != null) {
      Map<String, String> variables = environment.of(placement, attempt.record());
      attempt.check(
          task.getHealth(),
          probes.of(task, attempt.record(), workdir(task, attempt.files()), variables));
    }
  }

  private Attempt prepare(Placed placed, long freeBytes, long nowMs) {
    Placement placement = placed.placement();
    TaskSpec task = placement.getTask();
    AttemptFiles files = data.files(placement.getAttemptId());
    AttemptRecord record = AttemptRecord.of(placement, Map.of(), context.bootId(), nowMs);
    Long leaseMs = record.disconnectAfterMs();
    try {
      if (task == null) {
        return decline(record, files, Outcome.STOPPED, "");
      }
      if (leaseMs != null && !context.lease().hasHeldSince(placed.timeMs(), leaseMs, nowMs)) {
        return decline(record, files, Outcome.DISCONNECTED, CUT_OFF);
      }
      if (leaseMs != null && mayBeReplaced(placed)) {
        return decline(record, files, Outcome.LOST, "the node read its placement too late");
      }
      if (freeBytes < settings.minFreeBytes()) {
        throw new CannotStart(
            "the node's disk is full: %s is free under %s, and a launch needs %s"
                .formatted(
                    Endings.bytes(freeBytes),
                    settings.dataDir(),
                    Endings.bytes(settings.minFreeBytes())));
      }
      record = AttemptRecord.of(placement, ports.pick(task.getPorts()), context.bootId(), nowMs);
      Attempt attempt = Attempt.launched(context, record, files);
      addHealthCheck(attempt, placement);
      String script =
          shell.startScript(workdir(task, files), environment.of(placement, record), command(task));
      files.create(record);
      files.prepare(script);
      return attempt;
    } catch (FileAlreadyExistsException e) {
      return decline(record, files, Outcome.LOST, "the node has run an attempt of this id before");
    } catch (IOException e) {
      String message = "cannot write to " + files.directory() + ": " + SetupException.causeOf(e);
      return decline(record, files, Outcome.START_FAILED, message);
    } catch (CannotStart e) {
      return decline(record, files, Outcome.START_FAILED, e.getMessage());
    }
  }

  /**
   * Once a heartbeat this late has left it out, the order to stop may be all that is unread. The
   * record must be old too, or a scheduler with a slow clock could never have such a task started.
   */
  private boolean mayBeReplaced(Placed placed) {
    long nowMs = context.lease().brokerTimeMs();
    long placedMs = placed.placement().getPlacedMs();
    return placedMs != 0
        && nowMs - placedMs >= Limits.LAUNCH_MS
        && nowMs - placed.timeMs() >= Limits.ANSWER_MS - Limits.CLOCK_SKEW_MS;
  }

  private Attempt decline(
      AttemptRecord record, AttemptFiles files, Outcome outcome, String message) {
    try {
      files.create(record);
    } catch (IOException e) {
      Agent.LOG.debug("attempt {} ends without a record of its own", record.attemptId(), e);
    }
    return Attempt.unstarted(context, record, files, new AttemptStatus.Cause(outcome, message));
  }

  private static List<String> command(TaskSpec task) {
    if (task.getCommand() != null) {
      return List.of(Host.SHELL, "-c", "--", task.getCommand());
    }
    if (task.getArgv().isEmpty()) {
      throw new CannotStart("it has no command");
    }
    return task.getArgv();
  }

  private static String workdir(TaskSpec task, AttemptFiles files) {
    String workdir = task.getWorkdir();
    if (workdir != null && !workdir.startsWith("/")) {
      throw new CannotStart("its workdir is not an absolute path");
    }
    return workdir != null ? workdir : files.work().toString();
  }
}
