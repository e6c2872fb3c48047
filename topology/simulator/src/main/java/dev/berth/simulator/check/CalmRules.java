package dev.berth.simulator.check;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.Waiting;
import dev.berth.simulator.cluster.SimulatedAgent;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What must be true some time after the last fault: nothing is stuck, and both sides agree. */
final class CalmRules {
  private static final long LONGEST_BACKOFF_MS = 300_000;

  private final Ledger ledger;
  private final SimulatedCluster cluster;

  CalmRules(Ledger ledger, SimulatedCluster cluster) {
    this.ledger = ledger;
    this.cluster = cluster;
  }

  void check(EngineViews views) {
    cluster.agents().forEach(this::agent);
    views.nodes().forEach(this::node);
    views.jobs().forEach(view -> job(ledger.job(view.status().getJobId()), view.status()));
  }

  private void agent(SimulatedAgent agent) {
    KnownNode node = ledger.node(agent.node().name());
    Rule.PROGRESS.require(node.isLive(), "{} is back, and still counts as lost", node);
    Rule.PROGRESS.require(!node.deaf, "{} reads its placements, and still gets no work", node);
    List<KnownAttempt> placed = ledger.attemptsOn(node);
    Set<Long> ids = placed.stream().map(KnownAttempt::id).collect(Collectors.toSet());
    List<Long> running = agent.runningAttempts();
    Rule.PROGRESS.require(running.containsAll(ids), "{} runs {}, not {}", node, running, placed);
    for (KnownAttempt attempt : placed) {
      Rule.PROGRESS.require(
          attempt.reportedRunning
              || (attempt.reportedPreparing && ledger.nowMs - attempt.placedMs < LONGEST_BACKOFF_MS)
              || attempt.isStopping()
              || attempt.ended,
          "{} is still starting",
          attempt);
      Long limitMs = attempt.task().getTimeLimitMs();
      Rule.PROGRESS.require(
          limitMs == null
              || attempt.isStopping()
              || attempt.ended
              || ledger.nowMs - attempt.placedMs <= limitMs + LONGEST_BACKOFF_MS,
          "{} runs on past its time limit",
          attempt);
    }
    Rule.PROGRESS.require(
        ids.containsAll(running) || agent.node().stopDelayMs() >= LONGEST_BACKOFF_MS,
        "{} runs {}, and the scheduler knows only of {}",
        node,
        running,
        placed);
  }

  private void node(NodeStatus node) {
    Rule.PROGRESS.require(
        node.getState() != NodeState.READY || node.getBlockedBy().isEmpty(),
        "{} has recovered, and still gets no work",
        node.getName());
    if (node.getState() == NodeState.DRAINING) {
      Rule.PROGRESS.require(
          !ledger.attemptsOn(ledger.node(node.getName())).isEmpty(),
          "{} is empty, and still draining",
          node.getName());
    }
  }

  private void job(KnownJob job, JobStatus status) {
    if (job.end != null || job.isSchedule()) {
      return;
    }
    Rule.PROGRESS.require(
        !job.live.isEmpty() || status.getWaiting() > 0 || (job.isService() && !job.cancelled),
        "{} has nothing running or waiting, and does not end",
        job);
    Waiting wait = status.getWait();
    Rule.PROGRESS.require(
        wait == null || wait.getReturnAtMs() == null || wait.getReturnAtMs() > ledger.nowMs,
        "{} should have been given back",
        job);
    UpdateStatus update = status.getUpdate();
    if (update != null
        && (update.getState() == UpdateState.ROLLING
            || update.getState() == UpdateState.ROLLING_BACK)) {
      long watchMs = job.spec.getUpdate() == null ? 0 : job.spec.getUpdate().getWatchMs();
      long lately = ledger.nowMs - watchMs - LONGEST_BACKOFF_MS;
      Rule.PROGRESS.require(
          wait != null
              || job.live.stream().anyMatch(one -> one.isStopping() || one.placedMs > lately),
          "the update of {} neither moves nor says why",
          job);
    }
  }
}
