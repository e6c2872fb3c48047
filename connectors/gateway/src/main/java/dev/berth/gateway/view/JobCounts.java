package dev.berth.gateway.view;

import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Reason;
import java.util.EnumMap;
import java.util.Map;

/** A pool's jobs by state and its waiting work by reason, kept up so that no read has to scan. */
public final class JobCounts {
  public record Waiting(long jobs, long instances) {
    private Waiting plus(Waiting other) {
      return new Waiting(jobs + other.jobs, instances + other.instances);
    }
  }

  private final Map<JobState, Long> byState = new EnumMap<>(JobState.class);
  private final Map<Reason, Waiting> byReason = new EnumMap<>(Reason.class);

  /** Counts a job in with a sign of 1, and out with -1. */
  synchronized void add(JobStatus job, long sign) {
    byState.merge(job.getState(), sign, Long::sum);
    byState.remove(job.getState(), 0L);
    if (job.getWait() != null) {
      Reason reason = job.getWait().getReason();
      byReason.merge(reason, new Waiting(sign, sign * job.getWaiting()), Waiting::plus);
      byReason.remove(reason, new Waiting(0, 0));
    }
  }

  synchronized void replace(JobStatus before, JobStatus after) {
    add(before, -1);
    add(after, 1);
  }

  public synchronized Map<JobState, Long> byState() {
    return new EnumMap<>(byState);
  }

  public synchronized Map<Reason, Waiting> byReason() {
    return new EnumMap<>(byReason);
  }
}
