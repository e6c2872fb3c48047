package dev.berth.engine.nodes;

import dev.berth.avro.ChangeNode;
import dev.berth.avro.NodeState;
import dev.berth.avro.StopCause;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Orphan;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Nodes' changes of state: losing, draining and forgetting them, and their attempts' deadlines. */
public final class Nodes {
  /**
   * What an agent may need, beyond the stop grace, to end a task under {@code onDisconnect}, and
   * the time that only seems to have passed if a broker with a faster clock has taken over.
   */
  private static final long FENCE_MARGIN_MS = 3_000 + Limits.CLOCK_SKEW_MS;

  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Attempts attempts;
  private final Leases leases;

  public Nodes(Writers write, Journal journal, Attempts attempts, Leases leases) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.attempts = attempts;
    this.leases = leases;
  }

  public Accepted change(ChangeNode change) {
    Node node = pool.knownNode(change.getNode());
    switch (change.getAction()) {
      case DRAIN -> drain(node, true, change.getDeadlineMs());
      case UNDRAIN -> drain(node, false, null);
      case FORGET -> {
        forget(node);
        return new Accepted("forgot " + node.name, null);
      }
      case UNKNOWN ->
          throw Refusal.invalid("expected drain, undrain or forget, found an unknown action");
    }
    return new Accepted(node.name + " is " + Codes.of(node.state()), null);
  }

  private void drain(Node node, boolean draining, @Nullable Long deadlineMs) {
    if (deadlineMs != null && (deadlineMs < 0 || deadlineMs > Limits.DURATION_MS)) {
      throw Refusal.invalid(
          "deadline: expected a duration from 0 to 1,000 years, found " + deadlineMs + " ms");
    }
    write.nodes.setDraining(node, draining, Time.after(pool.nowMs(), deadlineMs));
    journal.node(node, draining ? "drain ordered" : "undrained");
  }

  private void forget(Node node) {
    if (node.state() != NodeState.LOST && node.state() != NodeState.DRAINED) {
      throw Refusal.conflict(
          "only a lost or drained node can be forgotten, and %s is %s; drain it first"
              .formatted(node.name, Codes.of(node.state())));
    }
    if (!node.attempts().isEmpty()) {
      throw Refusal.conflict(
          node.name
              + " may still be stopping tasks that must never run twice; try again in a minute");
    }
    remove(node, "forgotten");
  }

  /** For a node that has no attempts. */
  void remove(Node node, String message) {
    dropOrphans(node);
    leases.drop(node);
    write.nodes.forget(node);
    journal.node(node, message);
    journal.unpublish(Keys.nodeStatus(pool.name, node.name));
    journal.unpublish(Keys.nodeUsage(pool.name, node.name));
  }

  /** Acts on leases and deadlines that have run out, as far as the budget goes. */
  public void advance() {
    for (Node node : leases.expired()) {
      if (!pool.budget.anyLeft()) {
        return;
      }
      lose(node);
    }
    Attempt attempt;
    while (pool.budget.anyLeft() && (attempt = pool.timers.dueAttempt(pool.nowMs())) != null) {
      passDeadline(attempt);
    }
    Node node;
    while (pool.budget.anyLeft() && (node = pool.timers.dueNode(pool.nowMs())) != null) {
      if (node.drainDeadlineMs() <= pool.nowMs()) {
        evacuate(node);
      } else {
        write.nodes.endRest(node);
        journal.node(node, "is tried again after its rest");
      }
    }
  }

  private void passDeadline(Attempt attempt) {
    if (attempt.node.lost()) {
      abandon(attempt);
      forgetIfGone(attempt.node);
    } else if (attempt.lingering()) {
      attempts.endLingering(attempt);
    } else if (attempt.stopping()) {
      write.attempts.markStuck(attempt, Time.NEVER);
    } else if (attempt.variant.shape().endsBy(attempt.startedMs()) > pool.nowMs()) {
      // Its limit has just been raised.
      attempts.retime(attempt);
    } else {
      attempts.stop(attempt, StopCause.TIME_LIMIT, "passed its time limit");
    }
  }

  private void evacuate(Node node) {
    write.nodes.drainDeadlinePassed(node);
    for (Attempt attempt : node.attempts()) {
      // A service for every node follows once the rest has exited.
      if (!attempt.stopping() && !attempt.job().everyNode()) {

        attempts.stop(
            attempt,
            StopCause.DRAINED,
            "the deadline of the drain of " + node.name + " has passed");
      }
    }
  }

  private void lose(Node node) {
    leases.drop(node);
    write.nodes.lose(node);
    long timeoutMs = pool.spec().getNodeTimeoutMs();
    journal.node(node, "silent for " + Durations.format(timeoutMs));
    for (Attempt attempt : List.copyOf(node.attempts())) {
      if (attempt.disconnectAfterMs == null) {
        abandon(attempt);
        continue;
      }
      // It keeps its place until its agent must have stopped it, so that there are never two.
      if (!attempt.stopping()) {
        attempts.stop(attempt, StopCause.NODE_LOST, node.name + " is lost");
      } else if (attempt.lingering()) {
        attempts.endLingering(attempt);
      }
      long stopsInMs = Math.max(0, attempt.disconnectAfterMs - timeoutMs);
      write.attempts.markStuck(
          attempt,
          pool.nowMs() + stopsInMs + attempt.variant.task().getStopGraceMs() + FENCE_MARGIN_MS);
    }
    forgetIfGone(node);
  }

  /** Should it live after all, the tombstones of its orphans tell it to stop them. */
  private void forgetIfGone(Node node) {
    if (node.info().getEphemeral() && node.attempts().isEmpty()) {
      remove(node, "forgotten, as it will not come back");
    }
  }

  void setDeaf(Node node, boolean deaf) {
    if (node.deaf() != deaf) {
      write.nodes.setDeaf(node, deaf);
      journal.node(node, deaf ? Node.DEAF : "reads its placements again");
    }
  }

  private void abandon(Attempt attempt) {
    abandon(attempt, "was lost with " + attempt.node.name);
  }

  /** Frees the instance, and leaves the attempt to be stopped if its node returns. */
  void abandon(Attempt attempt, String message) {
    attempts.lose(attempt, message);
    if (!attempt.told()) {
      journal.stop(attempt);
    }
    write.nodes.addOrphan(attempt, journal.stopOrder(attempt));
  }

  void dropOrphan(Orphan orphan) {
    write.nodes.dropOrphan(orphan);
    journal.acknowledge(orphan.node(), orphan.attemptId());
  }

  void dropOrphans(Node node) {
    List.copyOf(node.orphans()).forEach(this::dropOrphan);
  }
}
