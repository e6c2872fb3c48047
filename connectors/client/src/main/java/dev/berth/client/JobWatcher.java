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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows any number of a pool's jobs with one reader of the status topic, started on first use.
 *
 * <p>Status trails replies, and a name can be used again. So a watch shows nothing until the pool's
 * own status has reached the last reply that the client had when the watch began.
 */
final class JobWatcher implements Listener<Status> {
  private final Connection connection;
  private final String pool;
  private final Executor callbacks;
  private final AtomicLong repliedSequence = new AtomicLong();
  private final Queue<Watch> watches = new ConcurrentLinkedQueue<>();
  private @Nullable Follower follower;
  private boolean closed;

  // Only the follower's thread touches these.
  private final Map<String, JobStatus> jobsByKey = new HashMap<>();
  private long shownSequence;
  private boolean caughtUp;

  JobWatcher(Connection connection, String pool, Executor callbacks) {
    this.connection = connection;
    this.pool = pool;
    this.callbacks = callbacks;
  }

  void expect(long sequence) {
    repliedSequence.accumulateAndGet(sequence, Math::max);
  }

  synchronized CompletableFuture<JobStatus> follow(String job, Consumer<JobStatus> onChange) {
    if (closed) {
      return CompletableFuture.failedFuture(new BerthException("the client is closed", null));
    }
    Watch watch = new Watch(job, repliedSequence.get(), onChange);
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
    return watch.ended;
  }

  @Override
  public void onEntry(Entry<Status> entry) {
    Status status = entry.value();
    if (status == null) {
      jobsByKey.remove(entry.key());
    } else if (status.getJob() != null) {
      jobsByKey.put(entry.key(), status.getJob());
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
    final CompletableFuture<JobStatus> ended = new CompletableFuture<>();
    private final String job;
    private final String key;
    private final long fromSequence;
    private final Consumer<JobStatus> onChange;
    private @Nullable JobStatus shown;

    Watch(String job, long fromSequence, Consumer<JobStatus> onChange) {
      this.job = job;
      this.key = Keys.jobStatus(pool, job);
      this.fromSequence = fromSequence;
      this.onChange = onChange;
    }

    /** Returns whether the watch is over. */
    boolean advance() {
      if (ended.isDone() || shownSequence < fromSequence) {
        return ended.isDone();
      }
      JobStatus status = jobsByKey.get(key);
      if (status == null) {
        String message = "pool " + pool + " has no job named " + job;
        return fail(new RejectedException(pool, RejectionCode.UNKNOWN_JOB, message));
      }
      if (status.equals(shown)) {
        return false;
      }
      if (shown != null && shown.getJobId() != status.getJobId()) {
        String message = job + " ended and its name was used again; its end is in the event log";
        return fail(new BerthException(message, null));
      }
      shown = status;
      try {
        onChange.accept(status);
      } catch (RuntimeException e) {
        return fail(e);
      }
      if (status.getEndedMs() == null) {
        return false;
      }
      callbacks.execute(() -> ended.complete(status));
      return true;
    }

    boolean fail(RuntimeException failure) {
      callbacks.execute(() -> ended.completeExceptionally(failure));
      return true;
    }
  }
}
