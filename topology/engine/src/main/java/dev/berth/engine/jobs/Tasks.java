package dev.berth.engine.jobs;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.AttemptRunning;
import dev.berth.avro.AttemptStopping;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskReport;
import dev.berth.avro.state.PastAttempt;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Accounts;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Claim;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Order;
import dev.berth.schemas.spec.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every transition of an attempt or a claim. Each adjusts the accounts of the node, the queues and
 * the user, emits its event and marks the instance for storage.
 */
public final class Tasks {
  /** After this long past its stop grace, nobody counts on an attempt's room. */
  private static final long STUCK_AFTER_MS = 60_000;

  private static final int MAX_MESSAGE = 500;

  private final Pool pool;
  private final Journal journal;
  private final Order order;
  private final Peers peers;

  public Tasks(Pool pool, Journal journal, Order order) {
    this.pool = pool;
    this.journal = journal;
    this.order = order;
    this.peers = new Peers(pool, journal);
  }

  /** Starts the lowest ready instance of each spot's variant. */
  public void start(List<Spot> spots) {
    for (int i = 0; i < spots.size(); i++) {
      Variant variant = spots.get(i).variant();
      start(variant.job.instances.get(variant.ready.first()), spots.get(i));
    }
  }

  public void start(Instance instance, Spot spot) {
    Job job = instance.job;
    Variant variant = instance.variant;
    if (job.gang.within() != null) {
      job.gang.domain = spot.node().labels.get(job.gang.within());
    }
    Attempt attempt =
        new Attempt(
            ++pool.lastAttemptId, instance, variant, spot.node(), spot.devices(), pool.nowMs);
    attempt.endsByMs = variant.shape().endsBy(pool.nowMs);
    if (variant.task().getOnDisconnect() == OnDisconnect.STOP) {
      attempt.disconnectAfterMs = pool.spec.getNodeTimeoutMs();
    }
    setClaim(instance, null);
    pool.change(instance, () -> instance.attempt = attempt);
    Accounts.count(pool, attempt, 1);
    order.reorder(job.member);
    job.startedMs = job.startedMs == Time.NONE ? pool.nowMs : job.startedMs;
    total(job, counted -> counted.starts++);
    pool.budget--;
    AttemptPlaced placed =
        new AttemptPlaced(
            attempt.id,
            instance.id,
            variant.version,
            job.spec.getUser(),
            job.queue().path,
            variant.shape().resources(),
            attempt.devices,
            job.waitingSinceMs == Time.NONE ? pool.nowMs : job.waitingSinceMs);
    journal.event(job, attempt.node, event -> event.setPlaced(placed));
    if (job.spec.getGang() == null) {
      journal.run(attempt);
    } else {
      peers.add(attempt);
    }
  }

  /** Sends the placements of the gang members started since the last call. */
  public void announceGangs() {
    peers.announce();
  }

  /** Writes the attempt's placement or stop order again. */
  public void repeat(Attempt attempt) {
    if (attempt.stopping()) {
      journal.stop(attempt);
      return;
    }
    Job job = attempt.job();
    if (job.spec.getGang() != null && attempt.roster == null) {
      // Formats 1 and 2 did not keep what members were told.
      Peers.enrol(
          job,
          job.instances.running.stream()
              .mapToObj(job.instances::attemptOf)
              .filter(member -> member.roster == null)
              .sorted(Comparator.comparingLong(member -> member.id))
              .toList());
    }
    journal.run(attempt);
  }

  /** Takes an agent's word that the attempt runs. */
  public void running(Attempt attempt, TaskReport report, long heartbeat) {
    boolean first = attempt.startedMs == Time.NONE;
    boolean wasHealthy = attempt.healthySinceMs != Time.NONE;
    boolean same =
        !first && wasHealthy == report.getHealthy() && attempt.ports.equals(report.getPorts());
    if (same || heartbeat < attempt.reportedAt) {
      return;
    }
    Rollout rollout = attempt.job().rollout;
    pool.change(
        attempt.instance,
        () -> {
          attempt.reportedAt = heartbeat;
          attempt.ports = report.getPorts();
          attempt.startedMs = first ? pool.nowMs : attempt.startedMs;
          if (wasHealthy != report.getHealthy()) {
            attempt.healthySinceMs = wasHealthy ? Time.NONE : pool.nowMs;
          }
          attempt.instance.moving &= !attempt.available();
          if (wasHealthy
              && !report.getHealthy()
              && !attempt.stopping()
              && rollout != null
              && rollout.judges(attempt)) {
            rollout.fail(attempt);
          }
        });
    if (first && !attempt.stopping() && attempt.endsByMs != Time.NEVER) {
      // The limit runs from the start, so that a slow launch is not the task's failure.
      Accounts.changeOutlook(
          pool,
          attempt,
          () -> {
            attempt.endsByMs = attempt.variant.shape().endsBy(pool.nowMs);
            attempt.deadlineMs = attempt.endsByMs;
          });
    }
    AttemptRunning running =
        new AttemptRunning(attempt.id, attempt.instance.id, report.getHealthy());
    journal.event(attempt.job(), attempt.node, event -> event.setRunning(running));
  }

  /** Orders a running attempt to stop. Its room stays taken until it has exited. */
  public void stop(Attempt attempt, StopCause cause, String message) {
    pool.changeOutlook(
        attempt,
        () -> {
          attempt.stopCause = cause;
          attempt.endsByMs = pool.nowMs + attempt.variant.task().getStopGraceMs();
          attempt.deadlineMs = attempt.endsByMs + STUCK_AFTER_MS;
        });
    total(
        attempt.job(),
        counted -> {
          counted.stops += cause == StopCause.NODE_LOST ? 0 : 1;
          counted.preemptions += cause == StopCause.PREEMPTED ? 1 : 0;
        });
    pool.budget--;
    pool.reconsider();
    AttemptStopping stopping = new AttemptStopping(attempt.id, attempt.instance.id, cause, message);
    journal.event(attempt.job(), attempt.node, event -> event.setStopping(stopping));
    journal.stop(attempt);
  }

  /** Ends an attempt. The caller tells the agent, since an attempt on a lost node may still run. */
  public void end(Attempt attempt, Outcome outcome, @Nullable Integer exitCode, String detail) {
    Instance instance = attempt.instance;
    Job job = instance.job;
    Ending ending = new Ending(attempt, outcome, exitCode);
    String message = ending.describe(Text.clip(detail, MAX_MESSAGE));
    boolean failure = ending.judge();
    pool.change(
        instance,
        () -> {
          ending.apply(pool.nowMs);
          instance.attempt = null;
          instance.last =
              new PastAttempt(
                  attempt.id,
                  attempt.node.name,
                  attempt.placedMs,
                  pool.nowMs,
                  outcome,
                  attempt.stopCause,
                  exitCode,
                  message);
        });
    Accounts.count(pool, attempt, -1);
    peers.remove(attempt);
    order.reorder(job.member);
    total(job, counted -> counted.failures += failure ? 1 : 0);
    pool.budget--;
    pool.reconsider();
    AttemptEnded ended =
        new AttemptEnded(
            attempt.id,
            instance.id,
            outcome,
            attempt.stopCause,
            exitCode,
            failure,
            instance.state(),
            message);
    journal.event(job, attempt.node, event -> event.setAttemptEnded(ended));
  }

  private void total(Job job, Consumer<Job> count) {
    count.accept(job);
    if (job.parent != null) {
      count.accept(job.parent);
      pool.changes.touch(job.parent);
    }
  }

  /** Keeps room for the instance, or with null gives up what was kept. */
  public void setClaim(Instance instance, @Nullable Claim claim) {
    if (instance.claim == null && claim == null) {
      return;
    }
    if (instance.claim != null) {
      Accounts.count(pool, instance.claim, -1);
      pool.reconsider();
    }
    pool.change(instance, () -> instance.claim = claim);
    if (claim != null) {
      Accounts.count(pool, claim, 1);
      pool.claimants.add(instance.job);
      pool.reconsider();
    } else if (instance.job.instances.claimed.isEmpty()) {
      pool.claimants.remove(instance.job);
    }
  }

  /** Keeps a spot until what is leaving its node, and the given attempts, count as stuck. */
  public void claim(Instance instance, Spot spot, Collection<Attempt> awaited) {
    long expiresMs =
        Stream.concat(spot.node().attempts.values().stream(), awaited.stream())
            .filter(Attempt::leaving)
            .mapToLong(attempt -> attempt.deadlineMs)
            .max()
            .orElse(pool.nowMs);
    setClaim(instance, new Claim(spot.variant(), spot.node(), spot.devices(), expiresMs));
  }

  public void dropClaims(Job job, Predicate<Instance> which) {
    job.instances.forEachObject(
        job.instances.claimed,
        instance -> {
          if (which.test(instance)) {
            setClaim(instance, null);
          }
        });
  }
}
