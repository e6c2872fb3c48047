package dev.berth.agent.driver;

import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import java.util.Map;

/** What to run for an attempt, and with which variables. */
public record TaskLaunch(
    RecordedAttempt attempt, Placement placement, Map<String, String> environment) {
  public TaskSpec task() {
    return placement.getTask();
  }
}
