package dev.berth.client;

import dev.berth.avro.JobStatus;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Status;
import dev.berth.kafka.Entry;
import dev.berth.schemas.wire.Keys;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one job on the status topic. Status trails replies, and a name can be used again. So it
 * shows nothing until the status has reached the client's last reply, and no job but its own.
 */
final class StatusWatch implements Feed.Watch<Status> {
  /** Another producer's submission may be on its way, and the scheduler waits for one too. */
  private static final Executor AFTER_PATIENCE =
      CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS);

  /** The first look back allows for so much between two clocks. A second reads the whole topic. */
  private static final long SKEW_MS = 1_000;

  private final Feed<Status> feed;
  private final String pool;
  private final String job;
  private final List<String> keys;
  private final long wantedSequence;
  private final JobCallback callback;

  // Guarded by the feed.
  private @Nullable Long jobId;
  private @Nullable Entry<Status> latest;
  private @Nullable Entry<Status> latestOwn;
  private @Nullable JobStatus shown;
  private long sequence;
  private long seenSinceMs = Long.MAX_VALUE;
  private boolean patient = true;

  private StatusWatch(
      Feed<Status> feed, String pool, String job, OwnJobs.Target target, JobCallback callback) {
    this.feed = feed;
    this.pool = pool;
    this.job = job;
    this.keys = List.of(Keys.jobStatus(pool, job), Keys.poolStatus(pool));
    this.jobId = target.jobId();
    this.wantedSequence = target.sequence();
    this.callback = callback;
  }

  static void start(
      Feed<Status> feed, String pool, String job, OwnJobs.Target target, JobCallback callback) {
    StatusWatch watch = new StatusWatch(feed, pool, job, target, callback);
    feed.add(watch, Math.max(0, target.submittedMs() - SKEW_MS));
    var unused = callback.ended.whenComplete((status, failure) -> feed.remove(watch));
    AFTER_PATIENCE.execute(watch::losePatience);
  }

  @Override
  public List<String> keys() {
    return keys;
  }

  @Override
  public void take(Entry<Status> entry) {
    Status status = entry.value();
    sequence = Math.max(sequence, status == null ? 0 : status.getSequence());
    if (entry.key().equals(keys.get(0))) {
      latest = later(latest, entry);
      if (status != null && Objects.equals(jobId, status.getJob().getJobId())) {
        latestOwn = later(latestOwn, entry);
      }
    }
    advance();
  }

  private static Entry<Status> later(@Nullable Entry<Status> known, Entry<Status> entry) {
    return known == null || entry.offset() > known.offset() ? entry : known;
  }

  private static @Nullable JobStatus jobIn(@Nullable Entry<Status> entry) {
    return entry == null || entry.value() == null ? null : entry.value().getJob();
  }

  @Override
  public void lookedBack(long sinceMs) {
    seenSinceMs = Math.min(seenSinceMs, sinceMs);
    advance();
  }

  @Override
  public void restart() {
    latest = null;
    latestOwn = null;
    sequence = 0;
    seenSinceMs = Long.MAX_VALUE;
  }

  private void losePatience() {
    synchronized (feed) {
      patient = false;
      if (shown == null && seenSinceMs > 0) {
        feed.lookBack(this, 0);
      }
      advance();
    }
  }

  private void advance() {
    if (seenSinceMs == Long.MAX_VALUE || sequence < wantedSequence) {
      return;
    }
    JobStatus status = jobIn(latest);
    if (status != null && jobId == null) {
      jobId = status.getJobId();
      latestOwn = latest;
    }
    JobStatus own = jobIn(latestOwn);
    if (own != null && (own.getEndedMs() != null || own.equals(status))) {
      if (!own.equals(shown)) {
        shown = own;
        callback.offer(own);
      }
    } else if (seenSinceMs > 0) {
      feed.lookBack(this, 0);
    } else if (status != null) {
      fail(
          new BerthException(
              "job %d has ended, and its name %s was used again; its end is on the outcomes topic"
                  .formatted(jobId, job),
              null));
    } else if (jobId != null || !patient) {
      fail(
          new RejectedException(
              pool, RejectionCode.UNKNOWN_JOB, "pool " + pool + " has no job named " + job));
    }
  }

  @Override
  public void fail(BerthException failure) {
    callback.fail(failure);
  }
}
