package dev.berth.simulator.check;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.JobEnded;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call's outcomes must go with its events. A simulated task leaves its input as its result. */
final class OutcomeRules {
  private final List<JobOutcome> unexplained;
  private final Map<KnownJob, ByteBuffer> resultsForEnds = new HashMap<>();

  OutcomeRules(List<JobOutcome> outcomes) {
    unexplained = new ArrayList<>(outcomes);
  }

  void attemptEnded(KnownAttempt attempt, AttemptEnded event) {
    ByteBuffer result = attempt.task().getInput();
    if (result == null
        || attempt.job.isService()
        || event.getOutcome() != Outcome.EXITED
        || event.getNext() == TaskState.WAITING) {
      return;
    }
    JobOutcome own = take(attempt.job, event.getInstance());
    if (own != null) {
      Rule.OUTCOME.require(result.equals(own.getResult()), "{} has another's result", attempt);
    } else if (event.getNext() != TaskState.REMOVED) {
      resultsForEnds.put(attempt.job, result);
    }
  }

  void jobEnded(KnownJob job, JobEnded event) {
    JobOutcome outcome = take(job, null);
    if (outcome == null) {
      throw Rule.OUTCOME.broken("{} has ended without one", job);
    }
    ByteBuffer result = resultsForEnds.remove(job);
    Rule.OUTCOME.require(
        outcome.getState() == event.getState()
            && outcome.getRequestId().equals(event.getRequestId())
            && outcome.getLabels().equals(job.spec.getLabels())
            && (result == null || result.equals(outcome.getResult())),
        "{} ends as {}, but its outcome is {}",
        job,
        event,
        outcome);
  }

  void callEnded() {
    Rule.OUTCOME.require(unexplained.isEmpty(), "no event goes with {}", unexplained);
    Rule.OUTCOME.require(
        resultsForEnds.isEmpty(), "the results of {} are missing", resultsForEnds.keySet());
  }

  private @Nullable JobOutcome take(KnownJob job, @Nullable Integer instance) {
    JobOutcome found =
        unexplained.stream()
            .filter(
                one -> one.getJobId() == job.number && Objects.equals(one.getInstance(), instance))
            .findFirst()
            .orElse(null);
    unexplained.remove(found);
    return found;
  }
}
