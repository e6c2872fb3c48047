package dev.berth.engine.jobs;

import dev.berth.avro.Condition;
import dev.berth.avro.CronSpec;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.Overlap;
import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSchedule;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Origin;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Request;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.CronSchedule;
import dev.berth.schemas.spec.Refusal;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Starts a cron job's runs. Each is a batch job of its own, named after the local time it was due.
 */
public final class Cron {

  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Submissions submissions;
  private final Lifecycle lifecycle;

  public Cron(Writers write, Journal journal, Submissions submissions, Lifecycle lifecycle) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.submissions = submissions;
    this.lifecycle = lifecycle;
  }

  /** Returns when the next run is due. After downtime or a hold, one run catches up. */
  public long advance(Job job) {
    JobSchedule schedule = job.schedule();
    CronSpec cron = job.spec().getCron();
    if (schedule == null || job.verdict() != null || job.paused()) {
      return Time.NEVER;
    }
    if (schedule.nextRunMs() <= pool.nowMs()) {
      String name = job.name + CronSchedule.of(cron).runSuffix(schedule.nextRunMs());
      write.jobs.scheduleNextRun(job);
      if (cron.getOverlap() == Overlap.SKIP && !job.liveRuns().isEmpty()) {
        String message =
            "skipped %s, since %s has not ended".formatted(name, job.liveRuns().get(0).name);
        journal.changed(job, JobChange.RUN_SKIPPED, "", message);
      } else {
        start(job, name, cron.getOverlap() == Overlap.REPLACE ? job.liveRuns() : List.of());
      }
    }
    return schedule.nextRunMs();
  }

  private void start(Job job, String name, List<Job> replaced) {
    JobSpec spec = JobSpecs.whole(pool, job);
    spec.setName(name);
    spec.setCron(null);
    // The runs that it replaces take time to stop, and there must never be two at once.
    spec.setAfter(
        replaced.stream().collect(Collectors.toMap(run -> run.name, run -> Condition.END)));
    try {
      submissions.submit(
          spec,
          spec.getUser(),
          new Request(job.requestId(), new Origin(job.verified(), job.producer()), 0),
          job);
    } catch (Refusal refusal) {
      journal.reject(null, journal.rejection(job.producer(), job.requestId(), name, null, refusal));
      lifecycle.runEnded(job, name, 0, JobState.REJECTED, refusal.getMessage());
      return;
    }
    replaced.forEach(run -> lifecycle.cancel(run, "", "replaced by " + name));
  }
}
