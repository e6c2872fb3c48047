package dev.berth.engine.state;

import dev.berth.avro.OnDisconnect;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskReport;
import dev.berth.avro.Usage;
import dev.berth.avro.state.PastAttempt;
import dev.berth.avro.state.StoredAttempt;
import dev.berth.avro.state.StoredJob;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Transitions of an attempt. Each keeps the accounts of its node, its queues and its user. */
public final class AttemptWriter {

  private final Pool pool;
  private final InstanceWriter instances;

  private final PastWriter pastUse;

  AttemptWriter(Pool pool, InstanceWriter instances, PastWriter pastUse) {
    this.pastUse = pastUse;
    this.pool = pool;
    this.instances = instances;
  }

  /** Gives an instance that has none an attempt of its present spec, in place of any claim. */
  public Attempt start(Instance instance, Spot spot) {
    Job job = instance.job;
    Variant variant = instance.variant;
    if (job.gang != null && job.gang.within() != null) {
      job.gang.stored.setDomain(spot.node().labels.get(job.gang.within()));
    }
    pool.stored.setLastAttemptId(pool.lastAttemptId() + 1);
    StoredAttempt stored = new StoredAttempt();
    stored.setId(pool.lastAttemptId());
    stored.setPlacedMs(pool.nowMs());
    stored.setPorts(Map.of());
    stored.setReportedAt(-1);
    stored.setVerified(job.verified());
    stored.setEndsByMs(Time.orNull(variant.shape().endsBy(pool.nowMs())));
    if (variant.task().getOnDisconnect() == OnDisconnect.STOP) {
      stored.setDisconnectAfterMs(pool.spec().getNodeTimeoutMs());
    }
    Attempt attempt = new Attempt(stored, instance, new Spot(variant, spot.node(), spot.devices()));
    pastUse.charge(job);
    instances.setClaim(instance, null);
    attach(attempt);
    if (job.startedMs() == Time.NONE) {
      job.stored.setStartedMs(pool.nowMs());
    } else if (job.stored.getIdleSinceMs() != 0) {
      job.stored.setIdleMs(job.stored.getIdleMs() + pool.nowMs() - job.stored.getIdleSinceMs());
      job.stored.setIdleSinceMs(0);
    }
    total(job, counts -> counts.setStarts(counts.getStarts() + 1));
    pool.budget.spend(1);
    pool.budget.spendBytes(attempt.placementBytes());
    return attempt;
  }

  void attach(Attempt attempt) {
    instances.change(attempt.instance, () -> attempt.instance.attempt = attempt);
    Accounts.count(pool, attempt, 1);
  }

  /**
   * Makes an instance's attempt its outgoing one, which runs on and keeps its room beside a
   * replacement. An instance has at most one.
   */
  public void setAside(Attempt attempt) {
    Instance instance = attempt.instance;
    if (instance.attempt != attempt || instance.outgoing != null) {
      throw new IllegalStateException("attempt " + attempt.id + " cannot be set aside");
    }
    instances.change(
        instance,
        () -> {
          instance.outgoing = attempt;
          instance.attempt = null;
        });
  }

  /** Makes an outgoing attempt the current one again, once its instance has no other. */
  public void reinstate(Attempt outgoing) {
    Instance instance = outgoing.instance;
    instances.change(
        instance,
        () -> {
          instance.attempt = outgoing;
          instance.outgoing = null;
          instance.variant = outgoing.variant;
        });
  }

  /** Takes an agent's word that it is getting the attempt ready. */
  public void prepare(Attempt attempt, String activity, long heartbeat) {
    instances.change(
        attempt.instance,
        () -> {
          attempt.reportedAt = heartbeat;
          attempt.preparing = activity;
        });
  }

  /** Takes an agent's word that the attempt runs. */
  public void report(Attempt attempt, TaskReport report, long heartbeat) {
    long nowMs = pool.nowMs();
    boolean first = attempt.startedMs == Time.NONE;
    instances.change(
        attempt.instance,
        () -> {
          attempt.reportedAt = heartbeat;
          attempt.ports = report.getPorts();
          attempt.preparing = null;
          attempt.startedMs = first ? nowMs : attempt.startedMs;
          if (!report.getHealthy()) {
            attempt.healthySinceMs = Time.NONE;
          } else if (attempt.healthySinceMs == Time.NONE) {
            attempt.healthySinceMs = nowMs;
          }
        });
    if (first && !attempt.stopping() && attempt.endsByMs != Time.NEVER) {
      // The limit runs from the start, so that a slow launch is not the task's failure.
      Accounts.changeOutlook(
          pool,
          attempt,
          () -> {
            attempt.endsByMs = attempt.variant.shape().endsBy(nowMs);
            attempt.deadlineMs = attempt.endsByMs;
          });
    }
  }

  /** Gives an attempt that is not stopping the deadline of its task's time limit as that is now. */
  public void retime(Attempt attempt) {
    boolean started = attempt.startedMs != Time.NONE;
    changeOutlook(
        attempt,
        () -> {
          attempt.endsByMs =
              attempt.variant.shape().endsBy(started ? attempt.startedMs : attempt.placedMs);
          attempt.deadlineMs = started ? attempt.endsByMs : Time.NEVER;
        });
    pool.budget.spend(1);
  }

  /**
   * Notes that the attempt is to stop. An endpoint lingers first. Its room stays taken until it has
   * exited.
   */
  public void stop(Attempt attempt, StopCause cause) {
    boolean endpoint = attempt.instance.endpoint() == attempt && cause != StopCause.NODE_LOST;
    long delayMs = endpoint ? attempt.job().spec().getShutdownDelayMs() : 0;
    pool.changes.endpointLeft |= endpoint && !attempt.ports.isEmpty();
    changeOutlook(
        attempt,
        () -> {
          attempt.stopCause = cause;
          orderStopIn(attempt, delayMs);
        });
    total(
        attempt.job(),
        counts -> {
          counts.setStops(counts.getStops() + (cause == StopCause.NODE_LOST ? 0 : 1));
          counts.setPreemptions(counts.getPreemptions() + (cause == StopCause.PREEMPTED ? 1 : 0));
        });
    pool.budget.spend(1);
  }

  public void endLingering(Attempt attempt) {
    changeOutlook(attempt, () -> orderStopIn(attempt, 0));
    pool.budget.spend(1);
  }

  private void orderStopIn(Attempt attempt, long delayMs) {
    attempt.lingering = delayMs > 0;
    attempt.endsByMs = pool.nowMs() + delayMs + attempt.variant.task().getStopGraceMs();
    attempt.deadlineMs = attempt.lingering ? pool.nowMs() + delayMs : attempt.stuckAtMs();
  }

  /** Stops counting on the room of an attempt that was told to stop. */
  public void markStuck(Attempt attempt, long deadlineMs) {
    changeOutlook(
        attempt,
        () -> {
          attempt.stuck = true;
          attempt.deadlineMs = deadlineMs;
        });
  }

  private void changeOutlook(Attempt attempt, Runnable change) {
    instances.change(attempt.instance, () -> Accounts.changeOutlook(pool, attempt, change));
    pool.reconsider();
  }

  /**
   * Frees an attempt's room.
   *
   * @param failure whether it counts among its job's failures
   */
  public void end(Attempt attempt, PastAttempt past, boolean succeeded, boolean failure) {
    Instance instance = attempt.instance;
    instances.change(
        instance,
        () -> {
          if (attempt.outgoing()) {
            instance.outgoing = null;
          } else {
            instance.attempt = null;
            instance.last = past;
            instance.succeeded = succeeded;
          }
        });
    pastUse.charge(instance.job);
    Accounts.count(pool, attempt, -1);
    if (instance.job.instances.live() == 0) {
      instance.job.stored.setIdleSinceMs(pool.nowMs());
    }
    if (attempt.roster != null && --attempt.roster.liveMembers == 0) {
      pool.changes.delete(attempt.roster.key());
    }
    total(instance.job, counts -> counts.setFailures(counts.getFailures() + (failure ? 1 : 0)));
    if (past.getUsage() != null) {
      total(instance.job, counts -> counts.setUsage(sum(counts.getUsage(), past.getUsage())));
    }
    pool.budget.spend(1);
    pool.reconsider();
  }

  private static Usage sum(@Nullable Usage before, Usage more) {
    // In whole milliseconds, or the sum would show the rounding of each part.
    return before == null
        ? more
        : new Usage(
            Math.rint(1000 * (before.getCpuSeconds() + more.getCpuSeconds())) / 1000,
            Math.max(before.getPeakMemory(), more.getPeakMemory()));
  }

  /** A cron job's counts include those of its runs. */
  private void total(Job job, Consumer<StoredJob> count) {
    count.accept(job.stored);
    if (job.parent != null) {
      count.accept(job.parent.stored);
      pool.changes.touch(job.parent);
    }
  }
}
