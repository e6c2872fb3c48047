package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.CronSpec;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Overlap;
import dev.berth.avro.state.StepTime;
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
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Starts the runs of cron jobs and steps. Each is a batch job of its own, named after the local
 * time it was due.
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

  /**
   * Returns when the next run is due. After downtime or a hold, one run of a cron job catches up.
   */
  public long advance(Job job) {
    JobSchedule schedule = job.schedule();
    if (schedule == null || job.verdict() != null) {
      return Time.NEVER;
    }
    if (job.spec().getCron() == null) {
      follow(job, schedule);
    } else if (!job.paused() && schedule.nextRunMs() <= pool.nowMs()) {
      startOrSkip(job, job.spec().getCron(), schedule.nextRunMs());
    }
    return job.paused() ? Time.NEVER : schedule.nextRunMs();
  }

  private void startOrSkip(Job job, CronSpec cron, long dueMs) {
    CronSchedule times = CronSchedule.of(cron);
    String name = job.name + times.runSuffix(dueMs);
    long untilMs = times.nextAfterMs(dueMs) <= pool.nowMs() ? pool.nowMs() : dueMs;
    write.schedules.scheduleNextRun(job);
    List<Job> live = job.liveRuns();
    if (cron.getOverlap() == Overlap.SKIP && !live.isEmpty()) {
      write.schedules.runSkipped(job);
      String message = "skipped %s, since %s has not ended".formatted(name, live.get(0).name);
      journal.changed(job, JobChange.RUN_SKIPPED, "", message);
      return;
    }
    List<Job> replaced = cron.getOverlap() == Overlap.REPLACE ? live : List.of();
    // The runs that it replaces take time to stop, and there must never be two at once.
    Map<String, Condition> after =
        replaced.stream().collect(Collectors.toMap(run -> run.name, run -> Condition.END));
    if (start(job, new RunResults.Run(name, dueMs, untilMs), after)) {
      replaced.forEach(run -> lifecycle.cancel(run, "", "replaced by " + name));
    }
  }

  /**
   * Starts a run for each time that all of a step's parents have met, and ends it with any of them.
   */
  private void follow(Job step, JobSchedule schedule) {
    int parents = schedule.follows().size();
    for (StepTime time : step.paused() ? List.<StepTime>of() : schedule.times()) {
      if (time.getMet().size() == parents) {
        write.schedules.setTimes(
            step, schedule.times().stream().filter(other -> !other.equals(time)).toList());
        Map<String, Condition> after = new TreeMap<>();
        time.getMet().values().stream()
            .filter(run -> !run.isEmpty())
            .forEach(run -> after.put(run, Condition.EACH));
        start(
            step,
            new RunResults.Run(step.name + time.getSuffix(), time.getDueMs(), time.getUntilMs()),
            after);
      }
    }
    for (String name : schedule.follows()) {
      if (requireNonNull(pool.job(name)).ended()) {
        lifecycle.dependencies.reject(
            step, "it follows %s, which has ended; apply both again".formatted(name));
        return;
      }
    }
  }

  private boolean start(Job job, RunResults.Run due, Map<String, Condition> after) {
    JobSpec spec = JobSpecs.whole(pool, job);
    spec.setName(due.name());
    spec.setCron(null);
    spec.setAfter(after);
    Request request = new Request(job.requestId(), new Origin(job.verified(), job.producer()), 0);
    try {
      Job run = submissions.submit(spec, spec.getUser(), request, job);
      write.schedules.runBegan(run, due.dueMs(), due.untilMs());
      lifecycle.runs.began(job, run);
      return true;
    } catch (Refusal refusal) {
      journal.reject(
          null, journal.rejection(job.producer(), job.requestId(), due.name(), null, refusal));
      lifecycle.runs.refused(job, due, refusal.getMessage());
      return false;
    }
  }
}
