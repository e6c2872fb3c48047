package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskReport;
import dev.berth.avro.Tick;
import dev.berth.schemas.spec.Abilities;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The commands that a simulation sends by the million. They are built with setters, because Avro's
 * builders copy every default value deeply.
 */
public final class Messages {
  /** A command whose request id begins so counts as having come through a gateway. */
  public static final String VERIFIED = "verified-";

  private Messages() {}

  public static boolean isVerified(Command command) {
    return command.getRequestId().startsWith(VERIFIED);
  }

  /** An envelope with nothing in it yet, and no request id. */
  public static Command envelope(String pool) {
    Command command = new Command();
    command.setPool(pool);
    command.setRequestId("");
    command.setCaller("");
    return command;
  }

  public static Command tick(String pool, long sequence) {
    Command command = envelope(pool);
    command.setTick(new Tick(0L, sequence));
    return command;
  }

  public static Command configure(String pool, PoolSpec spec) {
    Command command = envelope(pool);
    command.setConfigure(ConfigurePool.newBuilder().setSpec(spec).build());
    return command;
  }

  public static Command submit(String pool, JobSpec job) {
    Submit submit = new Submit();
    submit.setJob(job);
    Command command = envelope(pool);
    command.setSubmit(submit);
    return command;
  }

  public static Command heartbeat(
      String pool,
      NodeSpec node,
      String incarnation,
      long sequence,
      List<TaskReport> reports,
      boolean complete) {
    Heartbeat heartbeat = new Heartbeat();
    heartbeat.setNode(node.name());
    heartbeat.setIncarnation(incarnation);
    heartbeat.setSequence(sequence);
    heartbeat.setAddress(node.name());
    heartbeat.setVersion("simulated");
    heartbeat.setCapacity(node.capacity());
    heartbeat.setLabels(node.labels());
    heartbeat.setGangPorts("29500-29563");
    heartbeat.setReports(reports);
    heartbeat.setComplete(complete);
    heartbeat.setSucceeds("");
    heartbeat.setAbilities(node.abilities());
    heartbeat.setEphemeral(!node.abilities().contains(Abilities.COMMAND));
    Command command = envelope(pool);
    command.setHeartbeat(heartbeat);
    return command;
  }

  public static TaskReport report(
      Placement placement, @Nullable Outcome outcome, @Nullable Integer exitCode, boolean healthy) {
    TaskReport report = new TaskReport();
    report.setAttemptId(placement.getAttemptId());
    report.setPlacedMs(placement.getPlacedMs());
    report.setOutcome(outcome);
    report.setExitCode(exitCode);
    report.setHealthy(healthy);
    report.setPorts(Map.of());
    report.setMessage("");
    return report;
  }
}
