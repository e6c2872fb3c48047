package dev.berth.gateway.view;

import dev.berth.avro.Event;
import org.jspecify.annotations.Nullable;

/**
 * Which of a pool's events are wanted.
 *
 * @param sinceMs none that is wanted is older than this
 * @param lastSequence none that is wanted comes after this one
 */
public record EventQuery(
    String pool,
    @Nullable String job,
    @Nullable Long jobId,
    @Nullable String node,
    long sinceMs,
    long lastSequence) {

  /** A job that the view still has tells where its events lie, which saves reading the others. */
  public static EventQuery of(
      PoolView pool, @Nullable String job, @Nullable Long jobId, @Nullable String node) {
    TrackedJob known = jobId == null ? null : pool.job(jobId);
    return new EventQuery(
        pool.name(),
        job,
        jobId,
        node,
        known == null ? 0 : known.status().getSubmittedMs(),
        known != null && TrackedJob.isOver(known.status()) ? known.sequence() : Long.MAX_VALUE);
  }

  EventQuery notBefore(long timeMs) {
    return new EventQuery(pool, job, jobId, node, Math.max(sinceMs, timeMs), lastSequence);
  }

  boolean matches(Event event) {
    return (job == null || job.equals(event.getJob()))
        && (jobId == null || jobId.equals(event.getJobId()))
        && (node == null || node.equals(event.getNode()));
  }
}
