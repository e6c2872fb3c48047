package dev.berth.engine.queues;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import org.jspecify.annotations.Nullable;

/**
 * Ranks jobs in a {@code short} queue by size: a weighted geometric mean of predicted run time and
 * time limit, times a power of the width. The prediction only orders jobs; backfill always goes by
 * the limit.
 */
public final class ShortOrder {
  /** Ahead of every size, for a job that has waited the queue's {@code ageLimit}. */
  private static final double AGED = -1;

  /** What a job without a time limit is taken to have asked for. */
  private static final long ASSUMED_LIMIT_MS = 7 * 86_400_000L;

  private static final double PREDICTION_EXPONENT = 0.9;
  private static final double WIDTH_EXPONENT = 0.25;

  /** Room that is kept for longer stands idle while many small jobs could have used it. */
  private static final long LONGEST_RESERVATION_MS = 2 * 3_600_000L;

  private ShortOrder() {}

  /** A new job's size. It is worked out in every queue, since a queue's order may change. */
  public static double size(Pool pool, Job job) {
    double width = 0;
    Resources capacity = pool.cluster.capacity();
    for (int role = 0; role < job.base().size(); role++) {
      Variant variant = job.base().get(role);
      Resources request = variant.request();
      double cpus = request.dominantShare(capacity) * (double) capacity.get(Resources.CPU);
      int instances =
          variant.role == null
              ? job.spec().getInstances()
              : job.spec().getRoles().get(role).getInstances();
      width += instances * Math.max(cpus, (double) request.get(Resources.CPU));
    }
    Long ownMs = limitMs(job);
    double limitMs = (double) requireNonNullElse(ownMs, ASSUMED_LIMIT_MS);
    Long predictedMs = pool.runTimesOf(job.spec().getUser()).predictMs(ownMs);
    double part = predictedMs == null ? 1 : Math.min(1, (double) predictedMs / limitMs);
    return limitMs
        * StrictMath.pow(part, PREDICTION_EXPONENT)
        * StrictMath.pow(width, WIDTH_EXPONENT);
  }

  /** The longest of its roles', or null if any has none. */
  private static @Nullable Long limitMs(Job job) {
    long longestMs = 0;
    for (Variant variant : job.base()) {
      longestMs = Math.max(longestMs, variant.shape().endsBy(0));
    }
    return Time.orNull(longestMs);
  }

  /** When the job reaches its queue's {@code ageLimit}. */
  public static long agedMs(Job job, long waitingSinceMs) {
    QueueSpec queue = job.queue().spec();
    return queue.getOrder() == QueueOrder.SHORT
        ? Time.after(waitingSinceMs, queue.getAgeLimitMs())
        : Time.NEVER;
  }

  public static double rank(Pool pool, Job job, long waitingSinceMs) {
    if (job.queue().spec().getOrder() != QueueOrder.SHORT) {
      return 0;
    }
    return agedMs(job, waitingSinceMs) <= pool.nowMs() ? AGED : job.size();
  }

  /** Whether the job may have room kept for a start at this time. */
  public static boolean mayReserve(Pool pool, Job job, long startMs) {
    return job.queue().spec().getOrder() != QueueOrder.SHORT
        || startMs <= pool.nowMs() + LONGEST_RESERVATION_MS
        || agedMs(job, job.waitingSinceMs()) <= pool.nowMs();
  }

  /** Remembers how long a job ran. A retry runs only a part of it, and says nothing new. */
  public static void learn(Writers write, Job job) {
    Pool pool = write.state();
    if (job.startedMs() != Time.NONE && job.round() == 0) {
      String user = job.spec().getUser();
      // Elsewhere they serve only estimates, and need not outlast the user's jobs.
      long forgetWithMs =
          job.queue().spec().getOrder() == QueueOrder.SHORT ? Time.NEVER : pool.nowMs();
      write.pool.setRunTimes(
          user,
          pool.runTimesOf(user)
              .with(Math.max(1, job.busyMs(pool.nowMs())), limitMs(job), forgetWithMs));
    }
  }
}
