package dev.berth.agent;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Ends for placements that must not be launched, because the node has had their ids before. That
 * happens once Kafka has lost data. Each is repeated until its tombstone, and none is stored, since
 * the placement would lead the next agent to the same answer.
 */
final class Answers {
  private final DataDirectory data;
  private final Attempt.Context context;
  private final ClosedMark closed;
  private final Map<Long, TaskReport> reports = new TreeMap<>();
  private final Set<Long> unsent = new HashSet<>();

  Answers(DataDirectory data, Attempt.Context context, ClosedMark closed) {
    this.data = data;
    this.context = context;
    this.closed = closed;
  }

  /** Answers a placement that has no open attempt, unless it is new. Gives whether it did. */
  boolean answerIfOld(Placement placement) {
    TaskReport given = reports.get(placement.getAttemptId());
    if (given != null && given.getPlacedMs() == placement.getPlacedMs()) {
      return true;
    }
    AttemptFiles files = data.files(placement.getAttemptId());
    if (Files.exists(files.directory())) {
      recall(placement, files);
    } else if (closed.covers(placement)) {
      decline(placement, "the node has had this attempt, and no longer has its record");
    } else {
      remove(placement.getAttemptId());
      return false;
    }
    return true;
  }

  private void recall(Placement placement, AttemptFiles files) {
    try {
      Attempt attempt = Attempt.recalled(context, files);
      if (attempt.placedMs() != 0 && attempt.placedMs() == placement.getPlacedMs()) {
        add(Objects.requireNonNull(attempt.takeReport()));
        return;
      }
    } catch (IOException e) {
      Agent.LOG.debug("cannot read {}", files.directory(), e);
    }
    declineNamesake(placement);
  }

  void declineNamesake(Placement placement) {
    decline(placement, "the node has run another attempt with this id");
  }

  private void decline(Placement placement, String message) {
    add(
        TaskReport.newBuilder()
            .setAttemptId(placement.getAttemptId())
            .setPlacedMs(placement.getPlacedMs())
            .setOutcome(Outcome.LOST)
            .setMessage(message)
            .build());
  }

  private void add(TaskReport report) {
    reports.put(report.getAttemptId(), report);
    unsent.add(report.getAttemptId());
  }

  boolean has(long attemptId) {
    return reports.containsKey(attemptId);
  }

  void remove(long attemptId) {
    reports.remove(attemptId);
    unsent.remove(attemptId);
  }

  boolean haveNews() {
    return !unsent.isEmpty();
  }

  List<TaskReport> take(Heartbeats.Scope scope) {
    List<TaskReport> taken = new ArrayList<>(reports.values());
    if (scope == Heartbeats.Scope.CHANGES) {
      taken.removeIf(report -> !unsent.contains(report.getAttemptId()));
    }
    unsent.clear();
    return taken;
  }
}
