package dev.berth.benchmarks.faults;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobType;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.benchmarks.faults.FaultHistory.Attempt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What went wrong in a history, one line for each count.
 *
 * @param lost accepted batch jobs that did not succeed or have an instance that no task finished,
 *     and services that are not all running at the end
 * @param doubled attempts launched or placed twice, instances that succeeded twice, jobs taken or
 *     ended twice, two copies under {@code onDisconnect: stop}, and breaks in the event log
 * @param wronglyStopped attempts that were cut short though their node was healthy
 */
record Verdict(List<String> lost, List<String> doubled, List<String> wronglyStopped) {

  /** A lease runs from the sending of a heartbeat, and a silence here from its arrival. */
  private static final long SLACK_MS = 2_000;

  static Verdict of(List<JobSpec> accepted, FaultHistory history, List<Fault> faults) {
    Verdict verdict =
        new Verdict(new ArrayList<>(), new ArrayList<>(history.brokenSequences), new ArrayList<>());
    Map<String, List<Attempt>> byJob =
        history.attempts.values().stream().collect(Collectors.groupingBy(attempt -> attempt.job));
    for (JobSpec job : accepted) {
      verdict.judge(job, byJob.getOrDefault(job.getName(), List.of()), history);
    }
    for (Attempt attempt : history.attempts.values()) {
      if (attempt.count("started") > 1 || attempt.placements != 1) {
        verdict.doubled.add(attempt + " was not placed and launched just once");
      } else if (attempt.count("overlapped") > 0) {
        verdict.doubled.add(attempt + " ran beside another copy");
      }
      if (wasCutShort(attempt) && !isExcused(attempt, history, faults)) {
        verdict.wronglyStopped.add(attempt + " was cut short on a healthy node");
      }
    }
    return verdict;
  }

  boolean isClean() {
    return lost.isEmpty() && doubled.isEmpty() && wronglyStopped.isEmpty();
  }

  private void judge(JobSpec job, List<Attempt> attempts, FaultHistory history) {
    List<JobState> ends = history.jobEnds.getOrDefault(job.getName(), List.of());
    boolean batch = job.getType() == JobType.BATCH;
    Predicate<Attempt> counts =
        batch
            ? attempt -> attempt.succeeded() && attempt.count("done") > 0
            : attempt ->
                attempt.end == null && !wasCutShort(attempt) && attempt.count("started") > 0;
    Map<Integer, Long> good =
        attempts.stream()
            .filter(counts)
            .collect(Collectors.groupingBy(attempt -> attempt.instance, Collectors.counting()));
    List<Integer> missing =
        IntStream.range(0, job.getInstances()).filter(id -> !good.containsKey(id)).boxed().toList();
    if (!missing.isEmpty() || (batch && !ends.contains(JobState.SUCCEEDED))) {
      lost.add("job %s ended %s, and lacks instances %s".formatted(job.getName(), ends, missing));
    }
    // A node that was given up may come back with a success that no longer counts.
    boolean twice =
        attempts.stream()
            .filter(counts.and(attempt -> !wasGivenUp(attempt)))
            .collect(Collectors.groupingBy(attempt -> attempt.instance, Collectors.counting()))
            .values()
            .stream()
            .anyMatch(count -> count > 1);
    if (twice || ends.size() > 1 || history.jobSubmissions.getOrDefault(job.getName(), 0) > 1) {
      doubled.add("job " + job.getName() + " was taken or ended twice, or ran an instance twice");
    }
  }

  private static boolean wasGivenUp(Attempt attempt) {
    return attempt.stopCause == StopCause.NODE_LOST
        || (attempt.end != null && attempt.end.getStopCause() == StopCause.NODE_LOST);
  }

  /** No job here fails, is cancelled or is preempted, so any other end is the cluster's doing. */
  private static boolean wasCutShort(Attempt attempt) {
    return attempt.stopCause != null
        || wasGivenUp(attempt)
        || attempt.count("terminated") > 0
        || (attempt.end != null && !attempt.succeeded());
  }

  /**
   * A node is unhealthy when a fault has kept it silent for about its timeout. The broker's absence
   * excuses only a stop under {@code onDisconnect: stop}. An agent that is killed in the middle of
   * a launch may also give that attempt up, as long as it never ran.
   */
  private static boolean isExcused(Attempt attempt, FaultHistory history, List<Fault> faults) {
    Outcome outcome = attempt.end == null ? null : attempt.end.getOutcome();
    List<Fault> causes =
        faults.stream()
            .filter(
                fault ->
                    fault.part().equals(attempt.node)
                        || (fault.kind() == Part.Kind.BROKER && outcome == Outcome.DISCONNECTED))
            .toList();
    if (outcome == Outcome.LOST
        && attempt.ledger.isEmpty()
        && !wasGivenUp(attempt)
        && causes.stream()
            .anyMatch(
                fault -> fault.killed() && fault.overlaps(attempt.placedMs, attempt.endedMs))) {
      return true;
    }
    List<Long> times = history.heartbeatTimesOf(attempt);
    for (int i = 1; i < times.size(); i++) {
      long fromMs = times.get(i - 1);
      long toMs = times.get(i);
      if (toMs - fromMs >= FaultWorkload.NODE_TIMEOUT_MS - SLACK_MS
          && attempt.placedMs <= toMs
          && attempt.endedMs >= fromMs
          && causes.stream().anyMatch(fault -> fault.overlaps(fromMs, toMs))) {
        return true;
      }
    }
    return false;
  }
}
