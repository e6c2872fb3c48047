package dev.berth.engine.nodes;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instances;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Text;
import java.util.Set;

/**
 * Rests a node on which launch after launch fails, so that it does not eat the work that other
 * nodes could run. After the rest it is tried again, and one more failure doubles the next.
 */
final class LaunchFailures {
  private static final int IN_A_ROW = 5;
  private static final long FIRST_REST_MS = 10_000;
  private static final long LONGEST_REST_MS = 300_000;
  private static final int MAX_CAUSE = 200;
  private static final Set<String> OFTEN_WRONG =
      Set.of(Abilities.IMAGE, Abilities.FILES, Abilities.SECRETS, Abilities.OUTPUT_PATH);

  private final Writers write;
  private final Journal journal;

  LaunchFailures(Writers write, Journal journal) {
    this.write = write;
    this.journal = journal;
  }

  /** Takes the first report about an attempt. */
  void judge(Attempt attempt, TaskReport report) {
    Node node = attempt.node;
    Outcome outcome = report.getOutcome();
    if (report.getNodeFault() || (outcome == Outcome.START_FAILED && blamesNode(attempt))) {
      failed(attempt, report.getMessage());
    } else if (node.failedLaunches() > 0 && (outcome == null || outcome == Outcome.EXITED)) {
      write.nodes.launchWorked(node);
    }
  }

  /**
   * A job that has started nowhere may itself be at fault, so its failures count only once. They do
   * not count at all where it needs an account, an image, a file or the like, which are often
   * wrong.
   */
  private static boolean blamesNode(Attempt attempt) {
    if (!attempt.request().ports().isEmpty()) {
      // A port that another program has says nothing of the node's other launches.
      return false;
    }
    Job job = attempt.job();
    Instances instances = job.instances;
    boolean plain =
        !attempt.node.can(Abilities.ACCOUNTS)
            && Abilities.neededBy(attempt.variant.task()).stream().noneMatch(OFTEN_WRONG::contains);
    return (plain && attempt.node.lastFailedJobId() != job.id)
        || startedElsewhere(attempt, instances.succeeded())
        || startedElsewhere(attempt, instances.running());
  }

  private static boolean startedElsewhere(Attempt failed, Ids among) {
    return among.stream()
        .mapToObj(failed.job().instances::get)
        .filter(other -> other.variant() == failed.variant)
        .anyMatch(
            other ->
                other.attempt() != null
                    ? other.attempt().startedMs() != Time.NONE
                        && other.attempt().node != failed.node
                    : !requireNonNull(other.last()).getNode().equals(failed.node.name));
  }

  private void failed(Attempt attempt, String message) {
    Node node = attempt.node;
    if (node.resting()) {
      return;
    }
    write.nodes.launchFailed(node, attempt.job());
    if (node.failedLaunches() >= IN_A_ROW) {
      long restMs = Math.min(FIRST_REST_MS << Math.min(node.rests(), 10), LONGEST_REST_MS);
      String cause =
          "gets no work for %s, since %d launches in a row failed; the last: %s"
              .formatted(
                  Durations.format(restMs), node.failedLaunches(), Text.clip(message, MAX_CAUSE));
      write.nodes.rest(node, restMs, cause);
      journal.node(node, cause);
    }
  }
}
