package dev.berth.simulator.check;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.Waiting;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Invariant 9. A job that lacks only room or quota is timed from when later work first starts in
 * its place, on a node that it would fit once the tasks with short limits had ended. Only such work
 * may start meanwhile, since anything else may rightly be ahead of it. Reserving for it takes a few
 * of those limits at most: one for its quota, one for its room, and those of earlier holders.
 */
final class StarvationRules {
  private static final int LIMITS_OF_PATIENCE = 6;

  private record Passed(KnownJob job, KnownNode node) {}

  private final Ledger ledger;
  private final StatusTopic status;
  private final Map<Passed, Long> sinceMs = new HashMap<>();

  StarvationRules(Ledger ledger, StatusTopic status) {
    this.ledger = ledger;
    this.status = status;
  }

  /** A command or a change of nodes may rightly send any job to the back. */
  void plansUpset() {
    sinceMs.clear();
  }

  void placing(KnownAttempt attempt) {
    sinceMs.keySet().removeIf(passed -> !isBehind(attempt.job, passed.job));
    Long limitMs = attempt.task().getTimeLimitMs();
    KnownNode node = ledger.node(attempt.node());
    for (KnownJob job : ledger.jobs.values()) {
      Passed passed = new Passed(job, node);
      if (limitMs == null || !isBehind(attempt.job, job) || !wouldFit(job, node, limitMs)) {
        sinceMs.remove(passed);
        continue;
      }
      long waitedMs = ledger.nowMs - sinceMs.computeIfAbsent(passed, unused -> ledger.nowMs);
      long patienceMs = LIMITS_OF_PATIENCE * (limitMs + attempt.task().getStopGraceMs());
      Rule.STARVATION.require(
          waitedMs <= ledger.pool.getReserveAfterMs() + patienceMs,
          "{} has been overtaken on {} for {} ms, now by {}",
          job,
          node,
          waitedMs,
          attempt);
    }
  }

  private boolean isBehind(KnownJob later, KnownJob job) {
    QueueSpec queue = ledger.quotas().get(job.queue);
    if (later == job
        || queue == null
        || !later.queue.equals(job.queue)
        || queue.getMinUserPercent() < 100
        || later.isService()
        || later.spec.getGang() != null) {
      return false;
    }
    if (later.spec.getPriority() != job.spec.getPriority()) {
      return later.spec.getPriority() < job.spec.getPriority();
    }
    boolean byAge =
        queue.getOrder() == QueueOrder.FIFO
            || (queue.getOrder() == QueueOrder.FAIR && later.user.equals(job.user));
    return byAge && later.number > job.number;
  }

  /**
   * Whether the job wants something that only attempts with at most this limit keep off the node.
   */
  private boolean wouldFit(KnownJob job, KnownNode node, long limitMs) {
    JobStatus view = status.job(job.name);
    NodeStatus nodeView = status.node(node.name);
    TaskSpec task = job.end == null && view != null ? wanted(job, view) : null;
    if (task == null
        || nodeView == null
        || !ledger.admits(node, job)
        || ledger.atJobLimit(job, 1) != Truth.NO) {
      return false;
    }
    Predicate<KnownAttempt> stays =
        other ->
            other.job.isService()
                || other.isStopping()
                || other.ended
                || !other.reportedRunning
                || requireNonNullElse(other.task().getTimeLimitMs(), Long.MAX_VALUE) > limitMs;
    Map<String, Long> needs = FreeRoom.needs(task);
    return Stream.concat(nodeView.getReservedFor().stream(), status.quotaHolders())
            .map(ledger.latestByName::get)
            .allMatch(holder -> holder == job || isBehind(holder, job))
        && new FreeRoom(node, ledger.attemptsOn(node).stream().filter(stays).toList()).fits(task)
        && ledger.overQueueMax(job, needs, stays) == Truth.NO
        && ledger.overUserMax(job, needs, stays) == Truth.NO;
  }

  /** The task of a waiting instance, an update's next change or a move, if that is certain. */
  private @Nullable TaskSpec wanted(KnownJob job, JobStatus view) {
    TaskSpec task = job.spec.getTask();
    if (task == null
        || job.spec.getGang() != null
        || job.isSchedule()
        || job.spec.getEveryNode()
        || job.held
        || job.isDelayedAt(ledger.nowMs)
        || job.cancelled
        || !task.getMaxPer().isEmpty()) {
      return null;
    }
    Waiting wait = view.getWait();
    boolean lacksRoom =
        wait != null
            && Set.of(Reason.QUEUE_MAX, Reason.RESERVED, Reason.NO_ROOM).contains(wait.getReason());
    boolean allUp = view.getHealthy() == view.getInstances();
    boolean moves =
        job.isService()
            && allUp
            && job.live.stream()
                .anyMatch(one -> ledger.node(one.node()).state == NodeState.DRAINING);
    if (job.instances.values().stream()
        .allMatch(one -> one.possible.specs().isEmpty() || one.possible.isOnly(task))) {
      return (lacksRoom && view.getWaiting() > 0) || (moves && wait == null) ? task : null;
    }
    UpdateStatus update = view.getUpdate();
    boolean updates =
        update != null && update.getState() == UpdateState.ROLLING && update.getNumber() == 1;
    return updates && lacksRoom && allUp ? task : null;
  }
}
