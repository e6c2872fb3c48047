package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.driver.TaskUse;
import dev.berth.agent.node.Linux;
import dev.berth.avro.LiveUsage;
import dev.berth.avro.Usage;
import dev.berth.schemas.spec.Quantities;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps count of what one attempt uses, and says when its memory is reason to stop it. */
final class UsageWatch {
  private static final long RATE_OVER_MS = 2_000;

  /** A peak is written down whenever it has grown by a quarter and this, for the next agent. */
  private static final long NOTED_STEP_BYTES = 16 << 20;

  private final RecordedAttempt attempt;
  private @Nullable TaskUse latest;
  private @Nullable TaskUse rateFrom;
  private long cpu;
  private long notedPeak;
  private boolean measuring;

  UsageWatch(RecordedAttempt attempt) {
    this.attempt = attempt;
  }

  /** False while a measurement is under way. */
  boolean begin() {
    boolean idle = !measuring;
    measuring = true;
    return idle;
  }

  /** Takes the result, or null if there is none. Gives why the task must be killed, if it must. */
  Optional<String> finish(@Nullable TaskUse use) {
    measuring = false;
    AttemptStatus.Started started = attempt.status().started();
    if (use == null || started == null || attempt.status().exitCode() != null) {
      return Optional.empty();
    }
    // One look can count a parent's memory twice, while its child has not yet loaded a program.
    boolean staysOver = use.overLimit() && latest != null && latest.overLimit();
    latest = use;
    long sinceMs = use.atMs() - (rateFrom == null ? started.uptimeMs() : rateFrom.atMs());
    if (sinceMs >= RATE_OVER_MS || (rateFrom == null && sinceMs > 0)) {
      cpu = Math.max(0, use.cpuMs() - (rateFrom == null ? 0 : rateFrom.cpuMs())) * 1000 / sinceMs;
      rateFrom = sinceMs >= RATE_OVER_MS ? use : null;
    }
    attempt.status().apply(line(use.cpuMs(), use.peakMemory()));
    if (use.peakMemory() > notedPeak + notedPeak / 4 + NOTED_STEP_BYTES) {
      notedPeak = use.peakMemory();
      note();
    }
    if (use.killed()) {
      return Optional.of(killedMessage(attempt.record()));
    }
    return staysOver
        ? Optional.of(
            "it used %s of memory and %s"
                .formatted(Linux.size(use.memory()), advice(attempt.record())))
        : Optional.empty();
  }

  /** Writes the last figures down, so that a later agent would report the same. */
  void end(TaskUse last) {
    latest = null;
    if (attempt.hasStarted()) {
      attempt.status().apply(line(last.cpuMs(), last.peakMemory()));
      note();
      if (last.killed()) {
        attempt.note("killed-for-memory");
      }
    }
  }

  /** Null unless it runs and has been measured. */
  @Nullable LiveUsage live() {
    Usage sofar = attempt.status().usage();
    return latest == null || sofar == null
        ? null
        : new LiveUsage(attempt.record().attemptId(), sofar, cpu, latest.memory());
  }

  static String killedMessage(AttemptRecord record) {
    return "it needed more memory and " + advice(record);
  }

  private static String advice(AttemptRecord record) {
    return "had asked for %s; raise resources.memory"
        .formatted(Quantities.format("memory", record.memoryBytes()));
  }

  private void note() {
    Usage usage = Objects.requireNonNull(attempt.status().usage());
    attempt.note(line(Math.round(usage.getCpuSeconds() * 1000), usage.getPeakMemory()));
  }

  private static String line(long cpuMs, long peakMemory) {
    return "used " + cpuMs + " " + peakMemory;
  }
}
