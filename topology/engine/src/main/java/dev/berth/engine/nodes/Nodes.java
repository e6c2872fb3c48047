package dev.berth.engine.nodes;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.ChangeNode;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.StopCause;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredNode;
import dev.berth.avro.state.StoredOrphan;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.journal.Accepted;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.EntryKeys;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Orphan;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Nodes' changes of state: losing, draining and forgetting them, and their attempts' deadlines. */
public final class Nodes {
  /**
   * What an agent may need, beyond the stop grace, to end a task under {@code onDisconnect}, and
   * the time that only seems to have passed if a broker with a faster clock has taken over.
   */
  private static final long FENCE_MARGIN_MS = 3_000 + Limits.CLOCK_SKEW_MS;

  private final Pool pool;
  private final Journal journal;
  private final Tasks tasks;
  private final Leases leases;
  private final TreeSet<Node> drainDeadlines =
      new TreeSet<>(
          Comparator.<Node>comparingLong(node -> node.drainDeadlineMs)
              .thenComparing(node -> node.name));

  public Nodes(Pool pool, Journal journal, Tasks tasks, Leases leases) {
    this.pool = pool;
    this.journal = journal;
    this.tasks = tasks;
    this.leases = leases;
  }

  /** Takes up a node that was read from the store. */
  public void restore(Node node) {
    if (!node.lost) {
      leases.renew(node);
    }
    if (node.drainDeadlineMs != Time.NEVER) {
      drainDeadlines.add(node);
    }
  }

  /** Changes a node. Room that was kept on it is given up, to be planned anew. */
  void alter(Node node, Runnable change) {
    Tally capacity = node.empty.amounts();
    Map<String, String> labels = node.labels;
    drainDeadlines.remove(node);
    pool.cluster.alter(node, change);
    if (node.drainDeadlineMs != Time.NEVER) {
      drainDeadlines.add(node);
    }
    boolean relabelled = !labels.equals(node.labels);
    if (relabelled) {
      node.attempts.values().forEach(attempt -> attempt.job().spread.forget());
      node.claims.forEach(claim -> claim.variant().job.spread.forget());
    }
    if (relabelled || !node.open() || !node.empty.amounts().covers(capacity)) {
      keepNothingOn(node);
    }
    StoredEntry entry = new StoredEntry();
    entry.setNode(
        new StoredNode(node.info, node.lost, node.draining, node.drainDeadlineMs, node.deaf));
    pool.changes.unsavedEntries.put(EntryKeys.node(node.name), entry);
    pool.changes.unpublishedNodes.add(node);
    pool.reconsider();
  }

  private void keepNothingOn(Node node) {
    if (!node.claims.isEmpty()) {
      for (Job job : List.copyOf(pool.claimants)) {
        tasks.dropClaims(job, instance -> requireNonNull(instance.claim).node() == node);
      }
    }
    if (!node.reserved.isEmpty()) {
      pool.reserve(null);
    }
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
    alter(
        node,
        () -> {
          node.draining = draining;
          node.drainDeadlineMs = Time.after(pool.nowMs, deadlineMs);
        });
    node.attempts.values().forEach(attempt -> pool.change(attempt.instance, () -> {}));
    journal.node(node, draining ? "drain ordered" : "undrained");
  }

  private void forget(Node node) {
    if (node.state() != NodeState.LOST && node.state() != NodeState.DRAINED) {
      throw Refusal.conflict(
          "only a lost or drained node can be forgotten, and %s is %s; drain it first"
              .formatted(node.name, Codes.of(node.state())));
    }
    if (!node.attempts.isEmpty()) {
      throw Refusal.conflict(
          node.name
              + " may still be stopping tasks that must never run twice; try again in a minute");
    }
    dropOrphans(node);
    leases.drop(node);
    drainDeadlines.remove(node);
    pool.cluster.remove(node);
    pool.changes.unsavedEntries.put(EntryKeys.node(node.name), null);
    pool.reconsider();
    journal.node(node, "forgotten");
    journal.unpublish(Keys.nodeStatus(pool.name, node.name));
  }

  /** When {@link #advance} next has something to do, leases aside. */
  public long nextDeadlineMs() {
    return Math.min(
        pool.deadlines.isEmpty() ? Time.NEVER : pool.deadlines.first().deadlineMs,
        drainDeadlines.isEmpty() ? Time.NEVER : drainDeadlines.first().drainDeadlineMs);
  }

  /** Acts on leases and deadlines that have run out, as far as the budget goes. */
  public void advance() {
    for (Node node : leases.expired()) {
      if (pool.budget <= 0) {
        return;
      }
      lose(node);
    }
    while (pool.budget > 0
        && !pool.deadlines.isEmpty()
        && pool.deadlines.first().deadlineMs <= pool.nowMs) {
      passDeadline(pool.deadlines.first());
    }
    while (pool.budget > 0
        && !drainDeadlines.isEmpty()
        && drainDeadlines.first().drainDeadlineMs <= pool.nowMs) {
      evacuate(drainDeadlines.first());
    }
  }

  private void passDeadline(Attempt attempt) {
    if (attempt.node.lost) {
      abandon(attempt);
    } else if (attempt.stopping()) {
      markStuck(attempt, Time.NEVER);
    } else {
      tasks.stop(attempt, StopCause.TIME_LIMIT, "passed its time limit");
    }
  }

  /** Stops counting on the room of an attempt that was told to stop. */
  void markStuck(Attempt attempt, long deadlineMs) {
    pool.changeOutlook(
        attempt,
        () -> {
          attempt.stuck = true;
          attempt.deadlineMs = deadlineMs;
        });
    pool.reconsider();
  }

  private void evacuate(Node node) {
    alter(node, () -> node.drainDeadlineMs = Time.NEVER);
    for (Attempt attempt : node.attempts.values()) {
      if (!attempt.stopping()) {
        pool.change(attempt.instance, () -> attempt.instance.moving = attempt.job().service());
        tasks.stop(
            attempt,
            StopCause.DRAINED,
            "the deadline of the drain of " + node.name + " has passed");
      }
    }
  }

  private void lose(Node node) {
    leases.drop(node);
    alter(node, () -> node.lost = true);
    pool.budget--;
    long timeoutMs = pool.spec.getNodeTimeoutMs();
    journal.node(node, "silent for " + Durations.format(timeoutMs));
    for (Attempt attempt : List.copyOf(node.attempts.values())) {
      if (attempt.disconnectAfterMs == null) {
        abandon(attempt);
        continue;
      }
      // It keeps its place until its agent must have stopped it, so that there are never two.
      if (!attempt.stopping()) {
        tasks.stop(attempt, StopCause.NODE_LOST, node.name + " is lost");
      }
      long stopsInMs = Math.max(0, attempt.disconnectAfterMs - timeoutMs);
      markStuck(
          attempt,
          pool.nowMs + stopsInMs + attempt.variant.task().getStopGraceMs() + FENCE_MARGIN_MS);
    }
  }

  void setDeaf(Node node, boolean deaf) {
    if (node.deaf != deaf) {
      alter(node, () -> node.deaf = deaf);
      journal.node(node, deaf ? Node.DEAF : "reads its placements again");
    }
  }

  private void abandon(Attempt attempt) {
    abandon(attempt, "was lost with " + attempt.node.name);
  }

  /** Frees the instance, and leaves the attempt to be stopped if its node returns. */
  void abandon(Attempt attempt, String message) {
    Node node = attempt.node;
    tasks.end(attempt, Outcome.LOST, null, message);
    if (!attempt.stopping()) {
      journal.stop(attempt);
    }
    Placement order = journal.stopOrder(attempt);
    addOrphan(new Orphan(node, attempt.request(), order));
    StoredEntry entry = new StoredEntry();
    entry.setOrphan(
        new StoredOrphan(
            attempt.id, node.name, attempt.variant.shape().resources(), attempt.devices, order));
    pool.changes.unsavedEntries.put(EntryKeys.orphan(attempt.id), entry);
  }

  public void addOrphan(Orphan orphan) {
    orphan.node().orphans.put(orphan.attemptId(), orphan);
    pool.cluster.take(orphan.node(), orphan.request(), orphan.devices());
  }

  void dropOrphan(Orphan orphan) {
    Node node = orphan.node();
    node.orphans.remove(orphan.attemptId());
    pool.cluster.give(node, orphan.request(), orphan.devices());
    pool.changes.unsavedEntries.put(EntryKeys.orphan(orphan.attemptId()), null);
    pool.changes.unpublishedNodes.add(node);
    pool.reconsider();
    journal.acknowledge(node, orphan.attemptId());
  }

  void dropOrphans(Node node) {
    List.copyOf(node.orphans.values()).forEach(this::dropOrphan);
  }
}
