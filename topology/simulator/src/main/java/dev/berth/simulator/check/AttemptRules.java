package dev.berth.simulator.check;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.AttemptRunning;
import dev.berth.avro.AttemptStopping;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskState;
import dev.berth.engine.work.Bounds;
import dev.berth.schemas.spec.Limits;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Follows each attempt through its placements and its events, which must tell the same story. */
final class AttemptRules {
  final EvictionRules evictions;
  final ServiceRules services;

  private final Ledger ledger;
  private final SimulatedCluster cluster;
  private final PlacementRules placements;
  private final StarvationRules starvation;
  private final Map<KnownJob, UpdateRules> updates = new LinkedHashMap<>();
  private final Map<Long, Placement> toRun = new HashMap<>();
  private final Set<Long> toStop = new HashSet<>();
  private final Set<Long> tombstones = new HashSet<>();

  AttemptRules(Ledger ledger, SimulatedCluster cluster, StatusTopic status) {
    this.starvation = new StarvationRules(ledger, status);
    this.ledger = ledger;
    this.cluster = cluster;
    this.evictions = new EvictionRules(ledger);
    this.services = new ServiceRules(ledger);
    this.placements = new PlacementRules(ledger, cluster);
  }

  UpdateRules updates(KnownJob job) {
    return updates.computeIfAbsent(job, UpdateRules::new);
  }

  void callBegins(List<Decisions.Order> orders) {
    for (Decisions.Order order : orders) {
      Placement placement = order.placement();
      if (placement == null) {
        tombstones.add(order.attemptId());
        ledger.attempts.computeIfPresent(order.attemptId(), (id, one) -> one.ended ? null : one);
      } else if (order.isRun()) {
        KnownAttempt known = ledger.attempts.get(order.attemptId());
        if (known == null) {
          toRun.put(order.attemptId(), placement);
        } else {
          Rule.HISTORY.require(
              known.placement.equals(placement) && !known.ended && !known.told,
              "{} is placed again as {}",
              known,
              placement);
        }
      } else {
        toStop.add(order.attemptId());
      }
    }
  }

  void callEnded() {
    Rule.HISTORY.require(toRun.isEmpty(), "no event tells of the placements {}", toRun.values());
    for (long id : tombstones) {
      KnownAttempt attempt = ledger.attempts.get(id);
      Rule.HISTORY.require(attempt == null, "no event tells of the end of {}", attempt);
    }
    for (long id : toStop) {
      KnownAttempt attempt = ledger.attempts.get(id);
      Rule.HISTORY.require(
          attempt == null || attempt.ended || attempt.isStopping(),
          "no event tells why {} is stopped",
          attempt);
      if (attempt != null) {
        services.told(attempt);
      }
    }
    tombstones.clear();
    toStop.clear();
    placements.callEnded();
  }

  void placed(KnownJob job, AttemptPlaced event) {
    Placement placement = toRun.remove(event.getAttemptId());
    if (placement == null) {
      throw Rule.HISTORY.broken("no placement goes with {}", event);
    }
    KnownAttempt attempt = new KnownAttempt(job, placement, ledger.nowMs);
    placements.placing(attempt);
    services.placing(attempt);
    // Tiny bounds leave too few reservations for all who are overtaken.
    if (cluster.bounds() == Bounds.STANDARD) {
      starvation.placing(attempt);
    }
    updates(job).placing(attempt);
    evictions.movedOn(job);
    ledger.attempts.put(attempt.id(), attempt);
    attempt.instance().placed(attempt);
    job.live.add(attempt);
    job.starts++;
  }

  void running(AttemptRunning event) {
    KnownAttempt attempt = live(event.getAttemptId());
    attempt.startedMs = attempt.reportedRunning ? attempt.startedMs : ledger.nowMs;
    attempt.healthySinceMs = attempt.healthy ? attempt.healthySinceMs : ledger.nowMs;
    attempt.reportedRunning = true;
    attempt.healthy = event.getHealthy();
    updates(attempt.job).ran(attempt);
  }

  void stopping(AttemptStopping event) {
    KnownAttempt attempt = live(event.getAttemptId());
    Rule.HISTORY.require(!attempt.isStopping(), "{} is stopped twice", attempt);
    Rule.HISTORY.require(
        toStop.contains(attempt.id()) || attempt.instance().endpoint() == attempt,
        "no placement stops {}",
        attempt);
    boolean harmless = services.stopping(attempt, event.getCause());
    if (event.getCause() == StopCause.PREEMPTED) {
      evictions.evicting(attempt);
      attempt.job.preemptions++;
    } else if (event.getCause() == StopCause.TIME_LIMIT) {
      Long limitMs = attempt.task().getTimeLimitMs();
      Rule.TIME_LIMIT.require(
          limitMs != null && ledger.nowMs - attempt.startedMs >= limitMs,
          "{} is stopped, with a limit of {} ms",
          attempt,
          limitMs);
    } else if (event.getCause() == StopCause.UPDATED && !harmless) {
      updates(attempt.job).stopping(attempt);
    } else if (event.getCause() == StopCause.DRAINED
        && !harmless
        && !ledger.node(attempt.node()).drainHasDeadline) {
      DisruptionRules.moving(attempt);
    } else if (event.getCause() == StopCause.NOT_STARTED) {
      unanswered(attempt);
    }
    attempt.stopCause = event.getCause();
    attempt.stoppedMs = ledger.nowMs;
  }

  void ended(AttemptEnded event) {
    KnownAttempt attempt = live(event.getAttemptId());
    if (!tombstones.contains(attempt.id()) && ledger.node(attempt.node()).isLive()) {
      Rule.ONE_ATTEMPT.require(attempt.isStopping(), "{} is given up with no stop", attempt);
      unanswered(attempt);
    }
    Rule.ONE_ATTEMPT.require(
        !cluster.agent(attempt.node()).runningAttempts().contains(attempt.id())
            || attempt.nodeWasLost
            || hasBeenSilent(ledger.node(attempt.node())),
        "{} counts as ended, while it runs on a node that is not lost",
        attempt);
    boolean byItself = event.getOutcome() == Outcome.EXITED;
    Rule.HISTORY.require(
        !event.getFailure() || byItself || attempt.stopCause == StopCause.TIME_LIMIT,
        "{} counts as a failure, though it ended as {}",
        attempt,
        event.getOutcome());
    KnownJob job = attempt.job;
    KnownInstance instance = attempt.instance();
    instance.exitedZero |=
        byItself
            && Objects.equals(event.getExitCode(), 0)
            && !event.getFailure()
            && !job.isService()
            && event.getNext() == TaskState.SUCCEEDED;
    instance.everExitedZero |= byItself && Objects.equals(event.getExitCode(), 0);
    // A gang is charged for one member's failure, but backs off for each.
    boolean wentWrong = attempt.stopCause == StopCause.TIME_LIMIT || byItself;
    if (wentWrong && !instance.exitedZero) {
      (job.isGang() ? job.gangBackoff : instance.backoff).begin(job.spec, ledger.nowMs);
    }
    if (event.getFailure() && !job.isService()) {
      String end =
          attempt.stopCause == StopCause.TIME_LIMIT
              ? "time-limit"
              : String.valueOf(event.getExitCode());
      Rule.ELIGIBILITY.require(
          !job.spec.getNoRetryOn().contains(end) || event.getNext() != TaskState.WAITING,
          "{} is to run again, despite noRetryOn: {}",
          attempt,
          end);
      instance.notBeforeMs = ledger.nowMs + Backoff.firstMs(job.spec);
    }
    if (byItself) {
      updates(job).ran(attempt);
      updates(job).plansUpset();
    }
    if (attempt.stopCause != StopCause.PREEMPTED && attempt.stopCause != StopCause.GANG_BROKEN) {
      evictions.workChanged();
    }
    // A gang that can no longer make up its minimum drops its waiting members.
    long others =
        job.live.stream().filter(other -> other != attempt && !other.isStopping()).count();
    job.hadWorkReturned |=
        job.isGang() && event.getNext() == TaskState.FAILED && others < job.gangNeeds();
    job.failures += event.getFailure() ? 1 : 0;
    attempt.ended = true;
    attempt.crashed = event.getFailure();
    if (instance.isOnTrial(attempt)) {
      updates(job).calledOff(attempt);
    }
    instance.ended(attempt);
    job.live.remove(attempt);
    if (tombstones.contains(attempt.id())) {
      ledger.attempts.remove(attempt.id());
    }
  }

  /** Neither an outage nor a restart of the scheduler may count against a node. */
  private void unanswered(KnownAttempt attempt) {
    Rule.LEASE.require(
        !attempt.reportedRunning
            && !attempt.reportedPreparing
            && ledger.nowMs - attempt.placedMs >= Limits.LAUNCH_MS
            && !cluster
                .agent(attempt.node())
                .answers(attempt.placement.getIncarnation(), ledger.nowMs),
        "{} is taken from a node that answers its placements in time",
        attempt);
    ledger.node(attempt.node()).deaf = true;
  }

  /** News of an attempt that was never heard of, or given up, shows that its node is reading. */
  void heard(Heartbeat heartbeat) {
    KnownNode sender = ledger.nodes.get(heartbeat.getNode());
    if (sender != null) {
      sender.faultedLaunches +=
          (int) heartbeat.getReports().stream().filter(TaskReport::getNodeFault).count();
    }
    for (TaskReport report : heartbeat.getReports()) {
      KnownAttempt attempt = ledger.attempts.get(report.getAttemptId());
      if (attempt != null
          && attempt.placement.getIncarnation().equals(heartbeat.getIncarnation())
          && (attempt.ended
              ? report.getOutcome() != null
              : !attempt.reportedRunning
                  && !(attempt.reportedPreparing && report.getPreparing()))) {
        ledger.node(attempt.node()).deaf = false;
        attempt.reportedPreparing |=
            report.getPreparing()
                && heartbeat.getIncarnation().equals(ledger.node(attempt.node()).incarnation);
      }
    }
  }

  /** A command or a change of nodes may void what the engine had planned. */
  void plansUpset() {
    evictions.plansUpset();
    starvation.plansUpset();
    updates.values().forEach(UpdateRules::plansUpset);
  }

  void settled() {
    placements.requireWholeGangs();
    services.settled();
    evictions.settled();
    if (ledger.attempts.values().stream().noneMatch(one -> one.isStopping() || one.ended)) {
      updates.values().forEach(UpdateRules::requireReplacements);
    }
  }

  /** An heir waits a third as long as a stranger, unless something must never run twice. */
  boolean mayInherit(KnownNode node, Heartbeat heartbeat) {
    return heartbeat.getSucceeds().equals(node.incarnation)
        && ledger.nowMs - node.heardMs >= ledger.pool.getNodeTimeoutMs() / 3
        && ledger.attemptsOn(node).stream()
            .allMatch(one -> one.ended || one.placement.getDisconnectAfterMs() == null);
  }

  boolean hasBeenSilent(KnownNode node) {
    return ledger.nowMs - node.heardMs >= ledger.pool.getNodeTimeoutMs();
  }

  private KnownAttempt live(long attemptId) {
    KnownAttempt attempt = ledger.attempts.get(attemptId);
    if (attempt == null || attempt.ended) {
      throw Rule.ONE_ATTEMPT.broken("attempt {} is not live, yet an event changes it", attemptId);
    }
    return attempt;
  }
}
