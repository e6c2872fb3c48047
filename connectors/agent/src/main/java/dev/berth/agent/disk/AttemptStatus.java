package dev.berth.agent.disk;

import dev.berth.agent.node.ProcessStat;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.Usage;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to an attempt, as the sum of the lines in its status file.
 *
 * <pre>
 * started PID START_TICKS SUPERVISOR_PID   by the task's process, just before it becomes the task
 * healthy true|false                       by the agent
 * cut stdout|stderr                        by a relay that could not write all of that stream
 * stopping OUTCOME KILL_UPTIME_MS MESSAGE  by whoever is about to signal it
 * exited CODE CPU_TICKS                    by the supervisor; release 0.1.0 wrote no ticks
 * used CPU_MS PEAK_BYTES                   by the agent; the highest of each counts
 * killed-for-memory                        by the agent, if the kernel has killed a process of it
 * warned                                   by the agent, before it sends the signal of `warn`
 * unstarted OUTCOME MESSAGE                by the agent, in place of `started`
 * placed PLACED_MS                         by the agent, on learning what attempt.json lacks
 * inherited                                by an agent that found the directory in a new place
 * closed                                   by the agent, once nothing more is owed to anyone
 * </pre>
 *
 * Applying lines again does no harm, and one that a crash has damaged is passed over.
 */
public final class AttemptStatus {

  /** A process id names the same process only together with its start time. */
  public record Started(long pid, long startTicks, long supervisorPid) {
    public long uptimeMs() {
      return startTicks * ProcessStat.TICK_MS;
    }

    public boolean supervisorLives() {
      ProcessStat process = ProcessStat.read(supervisorPid);
      return process != null && process.startTicks() <= startTicks;
    }
  }

  private final Set<LogStream> cut = EnumSet.noneOf(LogStream.class);
  private @Nullable Started started;
  private @Nullable AttemptOutcome cause;
  private @Nullable Integer exitCode;
  private long killAtMs = Long.MAX_VALUE;
  private boolean healthy;
  private long placedMs;
  private boolean inherited;
  private boolean closed;
  private long cpuMs = -1;
  private long peakMemory;
  private boolean killedForMemory;
  private boolean warned;

  public void apply(String line) {
    String[] words = line.split(" ", 4);
    try {
      switch (words[0]) {
        case "started" ->
            started =
                new Started(
                    Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
        case "healthy" -> healthy = Boolean.parseBoolean(words[1]);
        case "cut" -> cut.add(LogStream.valueOf(words[1].toUpperCase(Locale.ROOT)));
        case "stopping" -> {
          killAtMs = Math.min(killAtMs, Long.parseLong(words[2]));
          blame(words[1], words.length > 3 ? words[3] : "");
        }
        case "exited" -> {
          exitCode = Integer.valueOf(words[1]);
          if (words.length > 2) {
            cpuMs = Math.max(cpuMs, Long.parseLong(words[2]) * ProcessStat.TICK_MS);
          }
        }
        case "used" -> {
          cpuMs = Math.max(cpuMs, Long.parseLong(words[1]));
          peakMemory = Math.max(peakMemory, Long.parseLong(words[2]));
        }
        case "killed-for-memory" -> killedForMemory = true;
        case "warned" -> warned = true;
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

  private void blame(String outcome, String message) {
    blame(new AttemptOutcome(Outcome.valueOf(outcome), message));
  }

  /** The first cause stands, and a task that had exited by then ended by itself. */
  void blame(AttemptOutcome end) {
    if (cause == null && exitCode == null) {
      cause = end;
    }
  }

  public @Nullable Started started() {
    return started;
  }

  public @Nullable AttemptOutcome cause() {
    return cause;
  }

  public @Nullable Integer exitCode() {
    return exitCode;
  }

  public long killAtMs() {
    return killAtMs;
  }

  public boolean healthy() {
    return healthy;
  }

  /** Null if nothing was measured. */
  public @Nullable Usage usage() {
    return cpuMs < 0 ? null : new Usage(cpuMs / 1000.0, peakMemory);
  }

  public boolean killedForMemory() {
    return killedForMemory;
  }

  public boolean warned() {
    return warned;
  }

  public Set<LogStream> cut() {
    return Set.copyOf(cut);
  }

  long placedMs() {
    return placedMs;
  }

  /** Whether its processes, if any are left, belong to the directory that this is a copy of. */
  public boolean inherited() {
    return inherited;
  }

  public boolean closed() {
    return closed;
  }
}
