package dev.berth.agent;

import dev.berth.avro.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to an attempt, as the sum of the lines in its status file.
 *
 * <pre>
 * started PID START_TICKS SUPERVISOR_PID   by the task's process, just before it becomes the task
 * healthy true|false                       by the agent
 * trimmed                                  by a 0.1.0 agent, when it emptied an output file
 * stopping OUTCOME KILL_UPTIME_MS MESSAGE  by whoever is about to signal it
 * exited CODE                              by the supervisor
 * unstarted OUTCOME MESSAGE                by the agent, in place of `started`
 * placed PLACED_MS                         by the agent, on learning what attempt.json lacks
 * inherited                                by an agent that found the directory in a new place
 * closed                                   by the agent, once nothing more is owed to anyone
 * </pre>
 *
 * Applying lines again does no harm, and one that a crash has damaged is passed over.
 */
final class AttemptStatus {

  /** A process id names the same process only together with its start time. */
  record Started(long pid, long startTicks, long supervisorPid) {
    boolean supervisorLives() {
      ProcessStat process = ProcessStat.read(supervisorPid);
      return process != null && process.startTicks() <= startTicks;
    }
  }

  /** Why the agent ended an attempt. */
  record Cause(Outcome outcome, String message) {}

  private @Nullable Started started;
  private @Nullable Cause cause;
  private @Nullable Integer exitCode;
  private long killAtMs = Long.MAX_VALUE;
  private boolean healthy;
  private boolean trimmed;
  private long placedMs;
  private boolean inherited;
  private boolean closed;

  void apply(String line) {
    String[] words = line.split(" ", 4);
    try {
      switch (words[0]) {
        case "started" ->
            started =
                new Started(
                    Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
        case "healthy" -> healthy = Boolean.parseBoolean(words[1]);
        case "trimmed" -> trimmed = true;
        case "stopping" -> {
          killAtMs = Math.min(killAtMs, Long.parseLong(words[2]));
          blame(words[1], words.length > 3 ? words[3] : "");
        }
        case "exited" -> exitCode = Integer.valueOf(words[1]);
        case "unstarted" -> blame(words[1], words.length > 2 ? line.split(" ", 3)[2] : "");
        case "placed" -> placedMs = Long.parseLong(words[1]);
        case "inherited" -> inherited = true;
        case "closed" -> closed = true;
        default -> {}
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
      // The remaining lines still count.
    }
  }

  /** The first cause stands, and a task that had exited by then ended by itself. */
  private void blame(String outcome, String message) {
    if (cause == null && exitCode == null) {
      cause = new Cause(Outcome.valueOf(outcome), message);
    }
  }

  @Nullable Started started() {
    return started;
  }

  @Nullable Cause cause() {
    return cause;
  }

  @Nullable Integer exitCode() {
    return exitCode;
  }

  long killAtMs() {
    return killAtMs;
  }

  boolean healthy() {
    return healthy;
  }

  boolean trimmed() {
    return trimmed;
  }

  long placedMs() {
    return placedMs;
  }

  /** Whether its processes, if any are left, belong to the directory that this is a copy of. */
  boolean inherited() {
    return inherited;
  }

  boolean closed() {
    return closed;
  }
}
