package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.JobState;
import dev.berth.avro.RunResult;
import dev.berth.avro.state.StepTime;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredRun;
import dev.berth.avro.state.StoredSchedule;
import dev.berth.schemas.spec.CronSchedule;
import java.util.List;
import java.util.stream.Stream;

/** Transitions of cron jobs, of the steps that follow them, and of the ties to their runs. */
public final class ScheduleWriter {
  private static final int REMEMBERED_RUNS = 10;

  private final Pool pool;

  ScheduleWriter(Pool pool) {
    this.pool = pool;
  }

  private StoredJob edit(Job job) {
    pool.changes.touch(job);
    return job.stored;
  }

  /** Enters a live job with those that it follows, or with the job that it is a run of. */
  void link(Job job) {
    if (job.schedule != null) {
      job.schedule.follows().forEach(name -> pool.followers.add(name, job));
    }
    if (job.cronJob() != null) {
      job.parent = requireNonNull(pool.job(job.cronJob()));
      JobSchedule schedule = requireNonNull(job.parent.schedule);
      schedule.liveRuns =
          Stream.concat(schedule.liveRuns.stream(), Stream.of(job)).sorted(Job.BY_ID).toList();
    }
  }

  void unlink(Job job) {
    if (job.schedule != null) {
      job.schedule.follows().forEach(name -> pool.followers.remove(name, job));
    }
    if (job.parent != null) {
      JobSchedule schedule = requireNonNull(job.parent.schedule);
      schedule.liveRuns = schedule.liveRuns.stream().filter(run -> run != job).toList();
      pool.changes.touch(job.parent);
      job.parent = null;
    }
  }

  public void scheduleNextRun(Job job) {
    edit(job).setNextRunMs(CronSchedule.of(job.spec().getCron()).nextAfterMs(pool.nowMs()));
  }

  public void runBegan(Job run, long dueMs, long untilMs) {
    StoredJob schedule = edit(requireNonNull(run.parent));
    schedule.setRuns(schedule.getRuns() + 1);
    schedule.getSchedule().setSkippedRuns(0);
    edit(run).setRun(new StoredRun(dueMs, List.of(), untilMs));
  }

  public void runSkipped(Job job) {
    StoredSchedule schedule = edit(job).getSchedule();
    schedule.setSkippedRuns(schedule.getSkippedRuns() + 1);
  }

  /** The end of a retried run replaces its earlier one, so that it hides no later run's. */
  public void recordRun(Job job, RunResult result, boolean retried) {
    Stream<RunResult> earlier = job.stored.getLastRuns().stream();
    Stream<RunResult> runs =
        retried
            ? earlier.map(run -> run.getJobId() == result.getJobId() ? result : run)
            : Stream.concat(Stream.of(result), earlier);
    edit(job).setLastRuns(runs.limit(REMEMBERED_RUNS).toList());
    if (result.getState() == JobState.SUCCEEDED) {
      job.stored.getSchedule().setLastSuccessMs(result.getEndedMs());
    }
  }

  /**
   * Returns false if an earlier end of the run, before a retry, has counted for the step already.
   */
  public boolean countFor(Job run, Job step) {
    List<Long> steps =
        run.stored.getRun() == null ? List.of() : run.stored.getRun().getCountedFor();
    if (steps.contains(step.id)) {
      return false;
    }
    edit(run)
        .setRun(
            new StoredRun(
                run.dueMs(),
                Stream.concat(steps.stream(), Stream.of(step.id)).toList(),
                run.untilMs()));
    return true;
  }

  public void setTimes(Job step, List<StepTime> times) {
    edit(step).getSchedule().setTimes(List.copyOf(times));
  }
}
