package dev.berth.engine.jobs;

import dev.berth.avro.GangSpec;
import dev.berth.avro.GangStyle;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobState;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.StopCause;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.schemas.spec.Durations;

/** Keeps a gang from running below its minimum, and runs its timeout. */
public final class Gangs {
  private final Pool pool;
  private final Journal journal;
  private final Tasks tasks;
  private final Lifecycle lifecycle;

  public Gangs(Pool pool, Journal journal, Tasks tasks, Lifecycle lifecycle) {
    this.pool = pool;
    this.journal = journal;
    this.tasks = tasks;
    this.lifecycle = lifecycle;
  }

  /** Returns when the gang's timeout falls. */
  public long advance(Job job) {
    Gang gang = job.gang;
    Instances instances = job.instances;
    if (!gang.gathering()) {
      gang.charged = false;
      gang.waitedMs = 0;
      gang.clockSinceMs = Time.NONE;
      return Time.NEVER;
    }
    while (!instances.running.isEmpty()) {
      Attempt attempt = instances.attemptOf(instances.running.first());
      tasks.stop(
          attempt, StopCause.GANG_BROKEN, "the gang has fallen below its minimum of " + gang.min());
    }
    if (job.verdict != null || instances.ids.isEmpty()) {
      return Time.NEVER;
    }
    boolean spent =
        gang.failures > job.spec.getRetries()
            || instances.ids.size() - instances.failed.size() < gang.min();
    if (spent && !instances.failed.isEmpty()) {
      lifecycle.decide(job, JobState.FAILED, Lifecycle.describeFailures(job));
      return Time.NEVER;
    }
    return runClock(job);
  }

  private long runClock(Job job) {
    Gang gang = job.gang;
    GangSpec spec = job.spec.getGang();
    if (spec.getTimeoutMs() == null) {
      return Time.NEVER;
    }
    if (job.paused()) {
      gang.waitedMs += gang.clockSinceMs == Time.NONE ? 0 : pool.nowMs - gang.clockSinceMs;
      gang.clockSinceMs = Time.NONE;
      return Time.NEVER;
    }
    gang.clockSinceMs = gang.clockSinceMs == Time.NONE ? pool.nowMs : gang.clockSinceMs;
    if (gang.timeoutAtMs() > pool.nowMs) {
      return gang.timeoutAtMs();
    }
    // Its victims are stopping already, and must not have gone for nothing.
    if (spec.getStyle() == GangStyle.HARD && !job.instances.claimed.isEmpty()) {
      return Time.NEVER;
    }
    String message =
        "%s could not start together within %s"
            .formatted(Words.count(gang.min(), "instance"), Durations.format(spec.getTimeoutMs()));
    if (spec.getStyle() == GangStyle.SOFT) {
      gang.fellBack = true;
      journal.changed(job, JobChange.FELL_BACK, "", message + "; they now start one by one");
      pool.reserveNothingFor(job);
      pool.reconsider();
    } else {
      Rejection rejection =
          journal.rejection(
              job,
              RejectionCode.GANG_TIMEOUT,
              message + "; allow longer, lower min, or use style: soft");
      rejection.setAsked(pool.names.write(gang.total()));
      lifecycle.giveBack(job, rejection);
    }
    return Time.NEVER;
  }
}
