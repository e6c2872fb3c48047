package dev.berth.engine.jobs;

import dev.berth.avro.GangStyle;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobState;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.StopCause;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Words;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Instances;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Durations;

/** Keeps a gang from running below its minimum, and runs its timeout. */
public final class Gangs {
  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Attempts attempts;
  private final Lifecycle lifecycle;

  public Gangs(Writers write, Journal journal, Attempts attempts, Lifecycle lifecycle) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.attempts = attempts;
    this.lifecycle = lifecycle;
  }

  /** Returns when the timeout falls, if the job is a gang. */
  public long advance(Job job) {
    Gang gang = job.gang();
    Instances instances = job.instances;
    if (gang == null) {
      return Time.NEVER;
    }
    if (!job.gathering()) {
      write.gangs.gathered(gang);
      return Time.NEVER;
    }
    while (!instances.running().isEmpty()) {
      Attempt attempt = instances.attemptOf(instances.running().first());
      attempts.stop(
          attempt, StopCause.GANG_BROKEN, "the gang has fallen below its minimum of " + gang.min());
    }
    if (job.verdict() != null || instances.ids().isEmpty()) {
      return Time.NEVER;
    }
    boolean spent =
        gang.failures() > job.spec().getRetries()
            || instances.ids().size() - instances.failed().size() < gang.min();
    if (spent && !instances.failed().isEmpty()) {
      write.jobs.decide(job, JobState.FAILED, Lifecycle.describeFailures(job));
      return Time.NEVER;
    }
    if (gang.spec().getTimeoutMs() == null) {
      return Time.NEVER;
    }
    write.gangs.runClock(gang, !job.paused());
    if (gang.timeoutAtMs() > pool.nowMs()) {
      return gang.timeoutAtMs();
    }
    timeOut(gang);
    return Time.NEVER;
  }

  private void timeOut(Gang gang) {
    Job job = gang.job;
    String message =
        "%s could not start together within %s"
            .formatted(
                Words.count(gang.min(), "instance"), Durations.format(gang.spec().getTimeoutMs()));
    if (gang.spec().getStyle() == GangStyle.SOFT) {
      write.gangs.fallBack(gang);
      journal.changed(job, JobChange.FELL_BACK, "", message + "; they now start one by one");
    } else if (job.instances.claimed().isEmpty()) {
      // With a claim, its victims are stopping already and must not have gone for nothing.
      Rejection rejection =
          journal.rejection(
              job,
              RejectionCode.GANG_TIMEOUT,
              message + "; allow longer, lower min, or use style: soft");
      rejection.setAsked(pool.names.write(gang.total()));
      lifecycle.reject(job, rejection);
    }
  }
}
