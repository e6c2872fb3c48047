package dev.berth.engine.queues;

import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import java.util.ArrayList;
import java.util.List;

/**
 * Ranks jobs in a {@code short} queue by size: the geometric mean of predicted run time and time
 * limit, weighed by width. The prediction only orders jobs; backfill always goes by the limit.
 */
public final class ShortOrder {
  /** Ahead of every size, for a job that has waited the queue's {@code ageLimit}. */
  private static final double AGED = -1;

  /** What a job without a time limit is taken to have asked for. */
  private static final long ASSUMED_LIMIT_MS = 7 * 86_400_000L;

  private static final int REMEMBERED_JOBS = 2;
  private static final double WIDTH_EXPONENT = 0.75;

  private ShortOrder() {}

  /** A new job's size. It is worked out in every queue, since a queue's order may change. */
  public static double size(Pool pool, Job job) {
    double limitMs = 0;
    double width = 0;
    Resources capacity = pool.cluster.capacity();
    for (int role = 0; role < job.base().size(); role++) {
      Variant variant = job.base().get(role);
      Long taskLimitMs = variant.shape().needs.durationMs();
      limitMs = Math.max(limitMs, (double) (taskLimitMs == null ? ASSUMED_LIMIT_MS : taskLimitMs));
      Resources request = variant.request();
      double cpus = request.dominantShare(capacity) * (double) capacity.get(Resources.CPU);
      int instances =
          variant.role == null
              ? job.spec().getInstances()
              : job.spec().getRoles().get(role).getInstances();
      width += instances * Math.max(cpus, (double) request.get(Resources.CPU));
    }
    List<Long> recent = pool.runTimesMs(job.spec().getUser());
    double predictedMs = recent.isEmpty() ? limitMs : Math.min(limitMs, geometricMean(recent));
    return Math.sqrt(predictedMs * limitMs) * StrictMath.pow(width, WIDTH_EXPONENT);
  }

  private static double geometricMean(List<Long> recent) {
    return Math.sqrt((double) recent.get(0) * (double) recent.get(recent.size() - 1));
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

  /** Remembers how long a job ran. A retry runs only a part of it, and says nothing new. */
  public static void learn(Writers write, Job job) {
    Pool pool = write.state();
    if (job.queue().spec().getOrder() != QueueOrder.SHORT
        || job.startedMs() == Time.NONE
        || job.round() > 0) {
      return;
    }
    String user = job.spec().getUser();
    List<Long> recent = new ArrayList<>(pool.runTimesMs(user));
    recent.add(Math.max(1, job.busyMs(pool.nowMs())));
    if (recent.size() > REMEMBERED_JOBS) {
      recent.remove(0);
    }
    write.pool.setRunTimes(user, recent);
  }
}
