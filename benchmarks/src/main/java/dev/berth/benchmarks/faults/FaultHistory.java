package dev.berth.benchmarks.faults;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.Event;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the event log, the heartbeats topic and the tasks' ledger say, joined by attempt. */
final class FaultHistory {

  /** One attempt. Times are the broker's. */
  static final class Attempt {
    final String name;
    final List<String> ledger = new ArrayList<>();
    String node = "";
    String job = "";
    int instance;
    int placements;
    long placedMs;
    long endedMs = Long.MAX_VALUE;
    @Nullable StopCause stopCause;
    @Nullable AttemptEnded end;
    String pool = "";

    Attempt(String name) {
      this.name = name;
    }

    long count(String word) {
      return ledger.stream().filter(word::equals).count();
    }

    boolean succeeded() {
      return end != null
          && end.getOutcome() == Outcome.EXITED
          && Integer.valueOf(0).equals(end.getExitCode());
    }

    @Override
    public String toString() {
      return "attempt %s (%s/%d on %s; stop %s, end %s, ledger %s)"
          .formatted(name, job, instance, node, stopCause, end, ledger);
    }
  }

  final Map<String, Attempt> attempts = new LinkedHashMap<>();
  final Map<String, List<JobState>> jobEnds = new HashMap<>();
  final Map<String, Integer> jobSubmissions = new HashMap<>();
  final List<String> brokenSequences = new ArrayList<>();
  int nodesLost;

  private final Map<String, Long> sequences = new HashMap<>();
  private final Map<String, List<Long>> heartbeatTimes = new HashMap<>();

  void addEvent(String pool, Event event) {
    long expected = sequences.getOrDefault(pool, 0L) + 1;
    sequences.put(pool, event.getSequence());
    if (event.getSequence() != expected) {
      brokenSequences.add(
          "%s has event %d in place of %d".formatted(pool, event.getSequence(), expected));
    }
    if (event.getSubmitted() != null) {
      jobSubmissions.merge(event.getJob(), 1, Integer::sum);
    } else if (event.getEnded() != null) {
      jobEnds
          .computeIfAbsent(event.getJob(), job -> new ArrayList<>())
          .add(event.getEnded().getState());
    } else if (event.getPlaced() != null) {
      Attempt attempt = attempt(pool, event.getPlaced().getAttemptId());
      attempt.placements++;
      attempt.node = event.getNode();
      attempt.job = event.getJob();
      attempt.instance = event.getPlaced().getInstance();
      attempt.placedMs = event.getTimeMs();
    } else if (event.getStopping() != null) {
      attempt(pool, event.getStopping().getAttemptId()).stopCause = event.getStopping().getCause();
    } else if (event.getAttemptEnded() != null) {
      Attempt attempt = attempt(pool, event.getAttemptEnded().getAttemptId());
      attempt.end = event.getAttemptEnded();
      attempt.endedMs = event.getTimeMs();
    } else if (event.getNodeChanged() != null
        && event.getNodeChanged().getState() == NodeState.LOST) {
      nodesLost++;
    }
  }

  void addHeartbeat(String pool, String node, long timeMs) {
    heartbeatTimes.computeIfAbsent(pool + "/" + node, key -> new ArrayList<>()).add(timeMs);
  }

  /** A line is {@code WORD POOL ATTEMPT JOB INSTANCE}. */
  void addLedgerLine(String line) {
    String[] words = line.split(" ", -1);
    attempt(words[1], Long.parseLong(words[2])).ledger.add(words[0]);
  }

  List<Long> heartbeatTimesOf(Attempt attempt) {
    return heartbeatTimes.getOrDefault(attempt.pool + "/" + attempt.node, List.of());
  }

  private Attempt attempt(String pool, long attemptId) {
    Attempt attempt = attempts.computeIfAbsent(pool + "/" + attemptId, Attempt::new);
    attempt.pool = pool;
    return attempt;
  }
}
