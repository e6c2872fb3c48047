package dev.berth.simulator.check;

import dev.berth.avro.Expose;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.TaskStatus;
import dev.berth.schemas.view.Endpoint;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Invariant 11, and the rules of endpoints, hosts and services for every node. */
final class ServiceRules {
  private static final long DEFAULT_WATCH_MS = 30_000;

  private final Ledger ledger;

  ServiceRules(Ledger ledger) {
    this.ledger = ledger;
  }

  void placing(KnownAttempt attempt) {
    KnownJob job = attempt.job;
    KnownAttempt old = attempt.instance().current;
    if (old != null) {
      long others = job.live.stream().filter(other -> other.instance().isOnTrial(other)).count();
      Rule.SURGE.require(
          others < job.surges().getMax(), "{} is a replacement beside {} others", attempt, others);
      Rule.ONE_ATTEMPT.require(
          old.task().getOnDisconnect() != OnDisconnect.STOP
              && attempt.task().getOnDisconnect() != OnDisconnect.STOP,
          "{} runs beside {}, despite onDisconnect: stop",
          attempt,
          old);
    }
    Rule.EVERY_NODE.require(
        !job.spec.getEveryNode()
            || job.live.stream().noneMatch(other -> other.node().equals(attempt.node())),
        "{} is the second on its node",
        attempt);
  }

  /**
   * Returns whether the stop is one of a surge or of everyNode, which no limit on disruption
   * concerns.
   */
  boolean stopping(KnownAttempt attempt, StopCause cause) {
    KnownJob job = attempt.job;
    KnownInstance instance = attempt.instance();
    if (instance.endpoint() == attempt && cause != StopCause.NODE_LOST) {
      attempt.toldNotBeforeMs = ledger.nowMs + job.ever(JobSpec::getShutdownDelayMs).getMin();
    }
    KnownNode node = ledger.node(attempt.node());
    if (job.spec.getEveryNode() && cause == StopCause.DRAINED) {
      Rule.EVERY_NODE.require(
          !node.drained || othersOn(node).allMatch(KnownAttempt::isStopping),
          "{} stops before the rest of its node",
          attempt);
      return true;
    }
    boolean replaced =
        cause == StopCause.UPDATED
            ? !isSurplus(attempt)
            : cause == StopCause.DRAINED && !node.drainHasDeadline;
    if (replaced && attempt == instance.outgoing) {
      KnownAttempt next = instance.current;
      long watchMs =
          job.ever(
                  spec ->
                      spec.getUpdate() == null ? DEFAULT_WATCH_MS : spec.getUpdate().getWatchMs())
              .getMin();
      Rule.SURGE.require(
          next != null && next.serves() && ledger.nowMs - next.healthySinceMs >= watchMs,
          "{} is stopped, and its replacement is {}",
          attempt,
          next);
    } else if (replaced && !instance.isOnTrial(attempt)) {
      Rule.SURGE.require(
          job.surges().getMin() == 0 || !attempt.serves(),
          "{} is stopped with no replacement beside it",
          attempt);
      return false;
    }
    return attempt == instance.outgoing || instance.isOnTrial(attempt);
  }

  /** An update may remove its instance, or have lowered {@code maxRunning}. */
  private static boolean isSurplus(KnownAttempt attempt) {
    return attempt.instance().possible.absent()
        || attempt.job.specs.stream().anyMatch(spec -> spec.getMaxRunning() != null);
  }

  private Stream<KnownAttempt> othersOn(KnownNode node) {
    return ledger.attemptsOn(node).stream()
        .filter(other -> !other.ended && !other.job.spec.getEveryNode());
  }

  /** Its agent has been ordered to stop it. */
  void told(KnownAttempt attempt) {
    Rule.ENDPOINT.require(
        attempt.told
            || attempt.ended
            || attempt.nodeWasLost
            || ledger.nowMs >= attempt.toldNotBeforeMs,
        "{} is told to stop too soon",
        attempt);
    attempt.told = true;
  }

  void settled() {
    for (KnownAttempt attempt : ledger.attempts.values()) {
      Rule.HISTORY.require(
          !attempt.isStopping()
              || attempt.told
              || ledger.nowMs
                  < attempt.stoppedMs + attempt.job.ever(JobSpec::getShutdownDelayMs).getMax(),
          "no placement stops {}",
          attempt);
    }
  }

  void check(EngineViews views) {
    Map<String, String> userByHost = new HashMap<>();
    for (EngineViews.Job view : views.jobs()) {
      KnownJob job = ledger.job(view.status().getJobId());
      view.tasks().forEach(task -> checkEndpoint(job, task));
      Expose expose = view.status().getSpec().getExpose();
      if (job.end == null && expose != null) {
        String owner = userByHost.computeIfAbsent(expose.getHost(), unused -> job.user);
        Rule.HOST.require(
            owner.equals(job.user), "{} has {} beside {}", job, expose.getHost(), owner);
      }
      if (job.spec.getEveryNode() && job.end == null && !job.cancelled && !job.hadWorkReturned) {
        checkEveryNode(job, view.status());
      }
    }
  }

  private static void checkEndpoint(KnownJob job, TaskStatus task) {
    KnownInstance instance = job.instances.get(task.getInstance());
    KnownAttempt serving = instance == null ? null : instance.endpoint();
    Endpoint listed = Endpoint.of(task);
    Rule.ENDPOINT.require(
        (serving == null || serving.task().getPorts().isEmpty())
            ? listed == null
            : (listed != null && listed.attemptId() == serving.id()),
        "{} lists {} in place of {}",
        job,
        listed,
        serving);
  }

  private void checkEveryNode(KnownJob job, JobStatus status) {
    int staying = 0;
    for (KnownAttempt attempt : job.live) {
      KnownNode node = ledger.node(attempt.node());
      if (!attempt.isStopping() && node.drained) {
        staying++;
        Rule.EVERY_NODE.require(
            othersOn(node).findAny().isPresent(), "{} alone holds up a drain", attempt);
      }
    }
    TaskSpec task = status.getSpec().getTask();
    long nodes =
        ledger.nodes.values().stream()
            .filter(
                node ->
                    node.state == NodeState.READY
                        && ledger.admits(node, job)
                        && ledger.room(node).matches(task))
            .count();
    long surplus = status.getInstances() - staying - nodes;
    Rule.EVERY_NODE.require(
        surplus >= 0 && surplus <= status.getStopping(),
        "{} has {} instances for {} nodes",
        job,
        status.getInstances(),
        nodes);
  }
}
