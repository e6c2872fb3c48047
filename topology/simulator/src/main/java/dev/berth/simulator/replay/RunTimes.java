package dev.berth.simulator.replay;

import dev.berth.avro.Outcome;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says how an attempt of the replay behaves. It mirrors the next logged attempt of its instance. If
 * that one was evicted or otherwise cut short, the run time and the outcome are those of the next
 * one that came to its own end.
 *
 * <p>An attempt from before the stretch keeps its real end, so that errors there do not add up.
 */
final class RunTimes {
  /**
   * @param fromMs what the times of {@code reports} count from
   * @param endMs {@link NodeSpec#NEVER} if it runs until it is stopped
   * @param stopMs from the decision to stop it to its end
   * @param outlastsStop it reaches its own end although it is told to stop
   * @param ranOut is called if it is not cut short
   */
  record Course(
      @Nullable LoggedAttempt mirror,
      long fromMs,
      List<LoggedAttempt.Health> reports,
      long endMs,
      Outcome outcome,
      @Nullable Integer exitCode,
      long stopMs,
      boolean outlastsStop,
      Runnable ranOut) {}

  private final Stretch stretch;
  private final Unknowns unknowns;
  private final Mean startTime = new Mean();
  private final Mean stopTime = new Mean();
  private final Map<String, Mean> runTimeOfUsers = new HashMap<>();

  RunTimes(Stretch stretch, Unknowns unknowns) {
    this.stretch = stretch;
    this.unknowns = unknowns;
  }

  /** Takes an attempt of the log that has ended. */
  void learn(LoggedAttempt attempt) {
    LoggedJob job = attempt.job;
    if (!attempt.reports.isEmpty()) {
      startTime.add(attempt.reports.get(0).afterMs());
    }
    if (wasStopped(attempt)) {
      job.stopTime.add(attempt.endedMs - attempt.stoppingMs);
      if (job.spec.getShutdownDelayMs() == 0) {
        stopTime.add(attempt.endedMs - attempt.stoppingMs);
      }
    } else if (attempt.outcome == Outcome.EXITED
        && Objects.equals(attempt.exitCode, 0)
        && !job.service()) {
      job.runTime.add(attempt.heldMs());
      ofUser(job).add(attempt.heldMs());
    }
  }

  private static boolean wasStopped(LoggedAttempt attempt) {
    return attempt.stopCause != null && attempt.outcome == Outcome.STOPPED;
  }

  private Mean ofUser(LoggedJob job) {
    return runTimeOfUsers.computeIfAbsent(job.spec.getUser(), user -> new Mean());
  }

  /** For an attempt that is placed now. */
  Course next(LoggedJob job, LoggedJob.Tries tries, long nowMs) {
    List<LoggedAttempt> attempts = tries.attempts;
    // Nothing says that an accident on a node would happen again.
    if (attempts.isEmpty()
        || (tries.next == attempts.size() && attempts.get(tries.next - 1).accident())) {
      long runMs =
          job.service() ? NodeSpec.NEVER : job.runTime.orElse(ofUser(job).orElse(NodeSpec.NEVER));
      note(Unknowns.Kind.NEVER_RAN, job, nowMs);
      return new Course(
          null,
          nowMs,
          usualStart(),
          after(nowMs, runMs),
          Outcome.EXITED,
          0,
          stopMs(job),
          false,
          () -> {});
    }
    if (tries.next == attempts.size()) {
      note(Unknowns.Kind.NEVER_RAN, job, nowMs);
    }
    int first = Math.min(tries.next, attempts.size() - 1);
    int last = first;
    while (last < attempts.size() - 1 && !attempts.get(last).conclusive()) {
      last++;
    }
    tries.next = Math.max(tries.next, Math.min(first + 1, last));
    LoggedAttempt mirror = attempts.get(first);
    LoggedAttempt end = attempts.get(last);
    boolean anchored = mirror.placedMs < stretch.sinceMs() && !mirror.mirrored;
    mirror.mirrored = true;
    long fromMs = anchored ? mirror.placedMs : nowMs;
    long endMs =
        anchored && end.ranOut() && end.placedMs < stretch.sinceMs()
            ? end.endedMs
            : after(fromMs, runMs(attempts.subList(first, last + 1), fromMs));
    List<LoggedAttempt.Health> reports = mirror.reports.isEmpty() ? end.reports : mirror.reports;
    int used = last + 1;
    boolean outlastsStop = mirror.ranOut() && mirror.stopCause != null;
    return new Course(
        mirror,
        fromMs,
        reports.isEmpty() && !end.ranOut() ? usualStart() : reports,
        endMs,
        end.ranOut() ? Objects.requireNonNull(end.outcome) : Outcome.EXITED,
        end.ranOut() ? end.exitCode : Integer.valueOf(0),
        wasStopped(mirror) || outlastsStop ? mirror.endedMs - mirror.stoppingMs : stopMs(job),
        outlastsStop,
        () -> tries.next = Math.max(tries.next, used));
  }

  /** Of the first of these attempts, had none but the last been stopped. */
  private long runMs(List<LoggedAttempt> attempts, long fromMs) {
    LoggedAttempt first = attempts.get(0);
    LoggedAttempt last = attempts.get(attempts.size() - 1);
    LoggedJob job = first.job;
    if (!last.ranOut()) {
      note(
          Unknowns.Kind.UNFINISHED,
          job,
          last.endedMs < stretch.sinceMs() ? fromMs : Math.max(fromMs, stretch.sinceMs()));
      long othersMs = job.runTime.orElse(0);
      return attempts.stream().allMatch(attempt -> othersMs > attempt.workedMs())
          ? othersMs
          : NodeSpec.NEVER;
    }
    if (first == last || last.heldMs() > first.workedMs()) {
      return last.heldMs();
    }
    // It must have kept its progress.
    note(Unknowns.Kind.EVICTED, job, fromMs);
    return last.heldMs()
        + attempts.stream()
            .filter(attempt -> attempt != last)
            .mapToLong(LoggedAttempt::workedMs)
            .sum();
  }

  private void note(Unknowns.Kind kind, LoggedJob job, long timeMs) {
    if (!job.service() && timeMs >= stretch.sinceMs()) {
      unknowns.add(kind, job.name());
    }
  }

  private List<LoggedAttempt.Health> usualStart() {
    return List.of(new LoggedAttempt.Health(startTime.orElse(0), true));
  }

  private long stopMs(LoggedJob job) {
    return job.stopTime.orElse(stopTime.orElse(0));
  }

  private static long after(long timeMs, long durationMs) {
    return durationMs == NodeSpec.NEVER ? NodeSpec.NEVER : timeMs + durationMs;
  }
}
