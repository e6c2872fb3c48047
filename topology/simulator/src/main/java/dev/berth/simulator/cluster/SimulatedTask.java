package dev.berth.simulator.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Specs;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One attempt's process. It knows how and when it will end, until something changes that. */
final class SimulatedTask {
  /**
   * How long the image called slow takes to pull. It is longer than a node may stay silent about a
   * placement.
   */
  private static final long PULL_MS = 70_000;

  private static final int FIRST_PORT = 20_000;

  private static final String SLEEP = "sleep\\s+(\\d{1,10}(?:\\.\\d{1,9})?[smhd]?)";
  private static final String EXIT = "exit\\s+(\\d{1,9})";
  private static final Pattern SCRIPT =
      Pattern.compile("\\s*(?:" + SLEEP + "\\s*(?:;|&&|$)\\s*)?(?:" + EXIT + "\\s*;?\\s*)?");

  final Placement placement;
  long endAtMs = NodeSpec.NEVER;

  /** While it prepares: when it will end once it runs. Until then {@link #endAtMs} is its start. */
  @Nullable Long laterEndMs;

  Outcome outcome = Outcome.EXITED;
  int exitCode;
  boolean healthy = true;
  boolean stopping;
  boolean ended;
  private boolean nodeFault;

  /** Its tombstone has come already, so its end is reported only once. */
  boolean orphaned;

  private SimulatedTask(Placement placement) {
    this.placement = placement;
  }

  /**
   * {@code sleep N}, {@code exit C} and both in turn do what they say; others run for ever. A
   * handler takes its input for such a command.
   */
  static SimulatedTask launch(Placement placement, long nowMs) {
    SimulatedTask task = new SimulatedTask(placement);
    TaskSpec spec = placement.getTask();
    String input = spec.getInput() == null ? "" : new String(Specs.bytesOf(spec.getInput()), UTF_8);
    Matcher script = SCRIPT.matcher(spec.getHandler() == null ? Specs.commandLine(spec) : input);
    if (script.matches()) {
      task.endAtMs = nowMs + (script.group(1) == null ? 0 : Durations.parseMs(script.group(1)));
      task.exitCode = script.group(2) == null ? 0 : Integer.parseInt(script.group(2)) % 256;
    }
    if ("slow".equals(spec.getImage())) {
      task.laterEndMs = task.endAtMs == NodeSpec.NEVER ? NodeSpec.NEVER : task.endAtMs + PULL_MS;
      task.endAtMs = nowMs + PULL_MS;
    }
    return task;
  }

  /** An attempt that its node could not launch, or whose order to stop was read first. */
  static SimulatedTask neverLaunched(Placement placement) {
    SimulatedTask task = new SimulatedTask(placement);
    task.nodeFault = placement.getTask() != null;
    task.outcome = task.nodeFault ? Outcome.LOST : Outcome.STOPPED;
    task.ended = true;
    return task;
  }

  long attemptId() {
    return placement.getAttemptId();
  }

  TaskReport report() {
    TaskReport report =
        ended
            ? Messages.report(
                placement, outcome, outcome == Outcome.LOST ? null : exitCode, healthy)
            : Messages.report(placement, null, null, healthy);
    if (ended && outcome == Outcome.EXITED) {
      // Every task leaves its input as its result.
      report.setResult(placement.getTask().getInput());
    }
    TaskSpec spec = placement.getTask();
    if (spec != null && !spec.getPorts().isEmpty()) {
      Map<String, Integer> ports = new TreeMap<>();
      spec.getPorts().forEach(name -> ports.put(name, FIRST_PORT + ports.size()));
      ports.putAll(spec.getFixedPorts());
      report.setPorts(ports);
    }
    if (laterEndMs != null && !ended) {
      report.setPreparing(true);
      report.setMessage("pulling slow");
    }
    if (nodeFault) {
      report.setNodeFault(true);
      report.setMessage("could not be launched");
    }
    return report;
  }
}
