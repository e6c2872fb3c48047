package dev.berth.engine.nodes;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.TaskReport;
import dev.berth.engine.events.Journal;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Orphan;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes in what heartbeats say of attempts. Ids come round again when Kafka has lost data, so a
 * report counts only for an attempt that was placed when the report says.
 */
public final class Reports {
  /** A higher id is not skipped, so that ids stay exact as JSON numbers, which end at 2^53. */
  private static final long HIGHEST_SKIPPED_ID = 1L << 52;

  private final Writers write;

  private final Journal journal;
  private final Attempts attempts;
  private final Nodes nodes;
  private final LaunchFailures launches;
  private final UnansweredPlacements unanswered;

  public Reports(
      Writers write,
      Journal journal,
      Attempts attempts,
      Nodes nodes,
      UnansweredPlacements unanswered) {
    this.write = write;

    this.journal = journal;
    this.attempts = attempts;
    this.nodes = nodes;
    this.launches = new LaunchFailures(write, journal);
    this.unanswered = unanswered;
  }

  void receive(Node node, Heartbeat heartbeat, long timeMs) {
    skipPast(heartbeat.getLastAttemptId());
    for (TaskReport report : heartbeat.getReports()) {
      skipPast(report.getAttemptId());
      if (!take(node, report, heartbeat.getSequence()) && heartbeat.getComplete()) {
        disown(node, report.getAttemptId());
      }
    }
    if (heartbeat.getComplete()) {
      judgeMissing(node, heartbeat, timeMs);
    }
  }

  /**
   * An heir, like a node that has left, knows how some attempts ended and runs none of the rest.
   */
  void endAll(Node node, Heartbeat last, String cause) {
    takeEnds(node, last.getReports());
    for (Attempt attempt : List.copyOf(node.attempts())) {
      lose(attempt, "was lost when " + node.name + " " + cause);
    }
  }

  /** Returns whether any attempt ended. */
  boolean takeEnds(Node node, List<TaskReport> reports) {
    boolean any = false;
    for (TaskReport report : reports) {
      Attempt attempt = attemptOf(node, report);
      if (attempt != null && report.getOutcome() != null) {
        end(attempt, report);
        any = true;
      }
    }
    return any;
  }

  /** Returns false for a report about nothing that the node is known to have. */
  private boolean take(Node node, TaskReport report, long sequence) {
    Attempt attempt = attemptOf(node, report);
    if (attempt != null && report.getPreparing() && report.getOutcome() == null) {
      if (!attempt.answered()) {
        nodes.setDeaf(node, false);
      }
      attempts.preparing(attempt, report, sequence);
      return true;
    }
    if (attempt != null) {
      if (attempt.startedMs() == Time.NONE) {
        nodes.setDeaf(node, false);
        launches.judge(attempt, report);
      }
      if (report.getNodeFault()) {
        write.instances.failedOn(attempt.instance, node);
      }
      if (report.getOutcome() == null) {
        attempts.running(attempt, report, sequence);
      } else {
        end(attempt, report);
      }
      return true;
    }
    Orphan orphan = node.orphan(report.getAttemptId());
    if (orphan == null || !concerns(report, orphan.order().getPlacedMs())) {
      return false;
    }
    if (report.getOutcome() != null) {
      nodes.setDeaf(node, false);
      nodes.dropOrphan(orphan);
    }
    return true;
  }

  private static @Nullable Attempt attemptOf(Node node, TaskReport report) {
    Attempt attempt = node.attempt(report.getAttemptId());
    return attempt != null && concerns(report, attempt.placedMs) ? attempt : null;
  }

  private static boolean concerns(TaskReport report, long placedMs) {
    return report.getPlacedMs() == placedMs || report.getPlacedMs() == 0 || placedMs == 0;
  }

  /** An agent stops and forgets nothing unless told to. A key in use tells it by its placement. */
  private void disown(Node node, long attemptId) {
    if (attemptId >= 0 && node.attempt(attemptId) == null && node.orphan(attemptId) == null) {
      journal.acknowledge(node, attemptId);
    }
  }

  /** An attempt that was reported before, and is missing from a later full list, has vanished. */
  private void judgeMissing(Node node, Heartbeat heartbeat, long timeMs) {
    Set<Attempt> listed = new HashSet<>();
    for (TaskReport report : heartbeat.getReports()) {
      Attempt attempt = attemptOf(node, report);
      if (attempt != null) {
        listed.add(attempt);
      }
    }
    for (Attempt attempt : List.copyOf(node.attempts())) {
      if (!attempt.answered()) {
        unanswered.omitted(attempt, timeMs);
      } else if (attempt.reportedAt() < heartbeat.getSequence() && !listed.contains(attempt)) {
        lose(attempt, "is no longer known to its agent");
      }
    }
  }

  private void end(Attempt attempt, TaskReport report) {
    attempts.end(attempt, report);
    journal.acknowledge(attempt.node, attempt.id);
  }

  private void lose(Attempt attempt, String message) {
    attempts.lose(attempt, message);
    journal.acknowledge(attempt.node, attempt.id);
  }

  private void skipPast(long attemptId) {
    if (attemptId <= HIGHEST_SKIPPED_ID) {
      write.pool.skipPastAttemptId(attemptId);
    }
  }
}
