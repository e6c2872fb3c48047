package dev.berth.client;

import dev.berth.avro.JobStatus;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Status;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Keys;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows any number of a pool's jobs with one reader of the status topic, started on first use.
 *
 * <p>Status trails replies, and a name can be used again. So a watch shows nothing until the pool's
 * own status has reached the client's last reply, and shows no job but the one that it is for.
 */
final class JobWatcher implements Listener<Status> {
  /** Another producer's submission may be on its way, and the scheduler waits for one too. */
  private static final long UNKNOWN_NAME_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Connection connection;
  private final String pool;
  private final Executor callbacks;
  private final Queue<Watch> watches = new ConcurrentLinkedQueue<>();
  private @Nullable Follower follower;
  private boolean closed;

  // Only the follower's thread touches these.
  private final Map<String, JobStatus> jobsByKey = new HashMap<>();
  private final Map<String, JobStatus> previousByKey = new HashMap<>();
  private long shownSequence;
  private boolean caughtUp;

  JobWatcher(Connection connection, String pool, Executor callbacks) {
    this.connection = connection;
    this.pool = pool;
    this.callbacks = callbacks;
  }

  synchronized CompletableFuture<JobStatus> follow(
      String job, CompletableFuture<OwnJobs.Target> target, Consumer<JobStatus> onChange) {
    if (closed) {
      return CompletableFuture.failedFuture(new BerthException("the client is closed", null));
    }
    Watch watch = new Watch(job, target, new JobCallback(onChange, callbacks));
    watches.add(watch);
    if (follower == null) {
      String jobs = Keys.jobStatus(pool, "");
      String summary = Keys.poolStatus(pool);
      Reading<Status> reading =
          Reading.of(connection.topics().status())
              .partitionOfPool(pool)
              .keys(key -> key.startsWith(jobs) || key.equals(summary));
      follower = Follower.start(connection, reading, this);
    } else {
      SetupException trouble = follower.trouble();
      if (trouble != null) {
        failUnlessPassing(trouble);
      }
    }
    return watch.callback.ended;
  }

  @Override
  public void onEntry(Entry<Status> entry) {
    Status status = entry.value();
    if (status == null) {
      jobsByKey.remove(entry.key());
      previousByKey.remove(entry.key());
    } else if (status.getJob() != null) {
      JobStatus before = jobsByKey.put(entry.key(), status.getJob());
      if (before != null && before.getJobId() != status.getJob().getJobId()) {
        previousByKey.put(entry.key(), before);
      }
    } else if (status.getSummary() != null) {
      shownSequence = status.getSequence();
    }
  }

  @Override
  public void onPolled() {
    if (caughtUp) {
      watches.removeIf(Watch::advance);
    }
  }

  @Override
  public void onCaughtUp() {
    caughtUp = true;
    onPolled();
  }

  @Override
  public void onRestart() {
    caughtUp = false;
    shownSequence = 0;
    jobsByKey.clear();
    previousByKey.clear();
  }

  @Override
  public void onTrouble(SetupException trouble) {
    Listener.super.onTrouble(trouble);
    failUnlessPassing(trouble);
  }

  /** An outage passes, but a denied or missing topic would leave callers waiting for ever. */
  private void failUnlessPassing(SetupException trouble) {
    if (!(trouble instanceof UnreachableException)) {
      failAll(new BerthException(trouble.getMessage(), trouble));
    }
  }

  private void failAll(BerthException failure) {
    watches.removeIf(watch -> watch.fail(failure));
  }

  void close() {
    Follower started;
    synchronized (this) {
      closed = true;
      started = follower;
    }
    if (started != null) {
      started.close();
    }
    failAll(new BerthException("the client was closed before the job ended", null));
  }

  private final class Watch {
    final JobCallback callback;
    private final String job;
    private final String key;
    private final CompletableFuture<OwnJobs.Target> target;
    private @Nullable JobStatus shown;
    private @Nullable Long unknownSinceNanos;

    Watch(String job, CompletableFuture<OwnJobs.Target> target, JobCallback callback) {
      this.job = job;
      this.key = Keys.jobStatus(pool, job);
      this.target = target;
      this.callback = callback;
      // Not left to the reader, which gets nowhere while Kafka is away.
      var unused =
          target.whenComplete(
              (known, failure) -> {
                if (failure != null) {
                  callback.fail(failure);
                }
              });
    }

    /** Returns whether the watch is over. */
    boolean advance() {
      if (callback.ended.isDone() || target.isCompletedExceptionally()) {
        return true;
      }
      if (!target.isDone() || shownSequence < target.join().sequence()) {
        return false;
      }
      Long jobId = shown == null ? target.join().jobId() : Long.valueOf(shown.getJobId());
      JobStatus status = jobsByKey.get(key);
      if (status == null) {
        String message = "pool " + pool + " has no job named " + job;
        return (jobId != null || hasWaitedForName())
            && fail(new RejectedException(pool, RejectionCode.UNKNOWN_JOB, message));
      }
      if (jobId != null && jobId != status.getJobId()) {
        status = previousByKey.get(key);
        if (status == null || jobId != status.getJobId() || status.getEndedMs() == null) {
          String message =
              "job %d has ended, and its name %s was used again; its end is in the event log";
          return fail(new BerthException(message.formatted(jobId, job), null));
        }
      }
      if (!status.equals(shown)) {
        shown = status;
        callback.offer(status);
      }
      return status.getEndedMs() != null;
    }

    private boolean hasWaitedForName() {
      if (unknownSinceNanos == null) {
        unknownSinceNanos = System.nanoTime();
      }
      return System.nanoTime() - unknownSinceNanos > UNKNOWN_NAME_NANOS;
    }

    boolean fail(RuntimeException failure) {
      callback.fail(failure);
      return true;
    }
  }
}
