package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.Placement;
import dev.berth.avro.state.ForgottenDrain;
import dev.berth.avro.state.Rest;
import dev.berth.avro.state.StoredNode;
import dev.berth.avro.state.StoredOrphan;
import dev.berth.engine.resources.Resources;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Transitions of nodes, and of the attempts that were given up with them. */
public final class NodeWriter {
  private static final int MAX_UNFIT = 400;
  private static final long DRAIN_REMEMBERED_MS = 24 * 3_600_000L;

  private final Pool pool;
  private final ReservationWriter reservations;
  private final InstanceWriter instances;

  NodeWriter(Pool pool, ReservationWriter reservations, InstanceWriter instances) {
    this.pool = pool;
    this.reservations = reservations;
    this.instances = instances;
  }

  /** Adds the node that a heartbeat describes, or takes the description for a known node. */
  public Node describe(Heartbeat heartbeat) {
    Heartbeat info = Specs.copyFields(heartbeat, new Heartbeat());
    info.setReports(List.of());
    info.setUsage(null);
    info.setComplete(false);
    info.setSucceeds("");
    info.setLeft(false);
    info.setLastAttemptId(0);
    info.setUnfit(unfit(heartbeat));
    Node node = pool.cluster.node(info.getNode());
    if (node == null) {
      StoredNode stored = new StoredNode();
      stored.setInfo(info);
      stored.setDrainDeadlineMs(Time.NEVER);
      ForgottenDrain drain = pool.forgottenDrains.remove(info.getNode());
      if (drain != null) {
        pool.changes.delete(EntryKeys.forgottenDrain(drain.getNode()));
        stored.setDraining(drain.getIncarnation().equals(info.getIncarnation()) && !expired(drain));
      }
      return add(stored);
    }
    alter(
        node,
        stored -> {
          stored.setLost(false);
          stored.setDeaf(
              stored.getDeaf() && stored.getInfo().getIncarnation().equals(info.getIncarnation()));
          stored.setInfo(info);
        });
    return node;
  }

  /** What a node keeps of why its agent can launch nothing. */
  public static @Nullable String unfit(Heartbeat heartbeat) {
    return heartbeat.getUnfit() == null ? null : Text.clip(heartbeat.getUnfit(), MAX_UNFIT);
  }

  Node add(StoredNode stored) {
    Node node = new Node(stored);
    alter(node, unchanged -> {});
    return node;
  }

  public void setDraining(Node node, boolean draining, long deadlineMs) {
    alter(
        node,
        stored -> {
          stored.setDraining(draining);
          stored.setDrainDeadlineMs(deadlineMs);
        });
    refileInstances(node);
  }

  /** Whether they must move depends on the node. */
  private void refileInstances(Node node) {
    node.attempts.values().forEach(attempt -> instances.change(attempt.instance, () -> {}));
  }

  public void launchFailed(Node node, Job job) {
    node.stored.setFailedLaunches(node.failedLaunches() + 1);
    node.stored.setLastFailedJobId(job.id);
    save(node);
  }

  public void launchWorked(Node node) {
    node.stored.setFailedLaunches(0);
    node.stored.setLastFailedJobId(0);
    node.stored.setRests(0);
    save(node);
  }

  public void rest(Node node, long forMs, String cause) {
    alter(
        node,
        stored -> {
          stored.setRest(new Rest(pool.nowMs() + forMs, cause));
          stored.setRests(stored.getRests() + 1);
        });
  }

  public void endRest(Node node) {
    alter(node, stored -> stored.setRest(null));
  }

  private void save(Node node) {
    pool.changes.store(EntryKeys.node(node.name), entry -> entry.setNode(node.stored));
  }

  public void drainDeadlinePassed(Node node) {
    alter(node, stored -> stored.setDrainDeadlineMs(Time.NEVER));
  }

  public void lose(Node node) {
    alter(node, stored -> stored.setLost(true));
    pool.budget.spend(1);
  }

  /** Follows a change in which queues are dedicated. */
  public void rededicate() {
    for (Node node : List.copyOf(pool.cluster.nodes())) {
      if (!node.dedicatedTo.equals(pool.cluster.dedications.of(node.labels))) {
        alter(node, unchanged -> {});
      }
    }
  }

  public void setDeaf(Node node, boolean deaf) {
    alter(node, stored -> stored.setDeaf(deaf));
  }

  /** Changes a node. Room that was kept on it is given up if the change puts that in doubt. */
  private void alter(Node node, Consumer<StoredNode> change) {
    Resources capacity = node.empty.amounts();
    Map<String, String> labels = node.labels;
    Set<String> abilities = node.abilities;
    List<String> dedicatedTo = node.dedicatedTo;
    pool.timers.nodes.remove(node);
    pool.cluster.alter(node, () -> change.accept(node.stored));
    if (node.dueMs() != Time.NEVER) {
      pool.timers.nodes.add(node);
    }
    boolean relabelled =
        !labels.equals(node.labels)
            || !abilities.equals(node.abilities)
            || !dedicatedTo.equals(node.dedicatedTo);
    if (relabelled) {
      node.attempts.values().forEach(attempt -> attempt.job().spread.forget());
      node.claims.forEach(claim -> claim.variant().job.spread.forget());
      refileInstances(node);
    }
    if (relabelled || !node.open() || !node.empty.amounts().covers(capacity)) {
      keepNothingOn(node);
    }
    save(node);
    pool.changes.publish(node);
    pool.reconsider();
  }

  private void keepNothingOn(Node node) {
    if (!node.claims.isEmpty()) {
      for (Job job : List.copyOf(pool.backlog.claimants)) {
        instances.dropClaims(job, instance -> requireNonNull(instance.claim).node() == node);
      }
    }
    reservations.release(node.reservation);
  }

  void rememberDrain(ForgottenDrain drain) {
    pool.forgottenDrains.put(drain.getNode(), drain);
    pool.changes.store(
        EntryKeys.forgottenDrain(drain.getNode()), entry -> entry.setForgottenDrain(drain));
  }

  private boolean expired(ForgottenDrain drain) {
    return pool.nowMs() - drain.getForgottenMs() > DRAIN_REMEMBERED_MS;
  }

  /**
   * Removes a node that has no attempts and no orphans. Its agent may still run, so a drain stays.
   */
  public void forget(Node node) {
    keepNothingOn(node);
    for (ForgottenDrain old :
        pool.forgottenDrains.values().stream().filter(this::expired).toList()) {
      pool.forgottenDrains.remove(old.getNode());
      pool.changes.delete(EntryKeys.forgottenDrain(old.getNode()));
    }
    if (node.draining()) {
      rememberDrain(new ForgottenDrain(node.name, node.info().getIncarnation(), pool.nowMs()));
    }
    pool.timers.nodes.remove(node);
    pool.cluster.remove(node);
    pool.changes.delete(EntryKeys.node(node.name));
    pool.reconsider();
  }

  /** Keeps the room of an attempt that has been ended but may still run. */
  public void addOrphan(Attempt attempt, Placement stopOrder) {
    Map<String, Long> resources = attempt.variant.shape().resources();
    addOrphan(
        new StoredOrphan(
            attempt.id,
            attempt.node.name,
            resources,
            attempt.devices,
            stopOrder,
            attempt.request().ports()));
  }

  void addOrphan(StoredOrphan stored) {
    Node node = requireNonNull(pool.cluster.node(stored.getNode()));
    Orphan orphan =
        new Orphan(
            node,
            pool.names.read(stored.getResources()).withPorts(stored.getFixedPorts()),
            stored.getOrder());
    node.orphans.put(orphan.attemptId(), orphan);
    pool.cluster.take(node, orphan.request(), orphan.devices());
    pool.changes.store(EntryKeys.orphan(orphan.attemptId()), entry -> entry.setOrphan(stored));
  }

  public void dropOrphan(Orphan orphan) {
    Node node = orphan.node();
    node.orphans.remove(orphan.attemptId());
    pool.cluster.give(node, orphan.request(), orphan.devices());
    pool.changes.delete(EntryKeys.orphan(orphan.attemptId()));
    pool.changes.publish(node);
    pool.reconsider();
  }
}
