package dev.berth.client;

import dev.berth.avro.JobStatus;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands one job's status to its follower, one call at a time and off the reader's thread. While a
 * call lasts, only the newest status is kept, so a slow follower delays nobody else.
 */
final class JobCallback {
  /** Completes after the call for the ended job has returned. */
  final CompletableFuture<JobStatus> ended = new CompletableFuture<>();

  private final Consumer<JobStatus> onChange;
  private final Executor threads;
  private @Nullable JobStatus next;
  private boolean calling;

  JobCallback(Consumer<JobStatus> onChange, Executor threads) {
    this.onChange = onChange;
    this.threads = threads;
  }

  synchronized void offer(JobStatus status) {
    next = status;
    if (!calling) {
      calling = true;
      threads.execute(this::deliver);
    }
  }

  void fail(Throwable failure) {
    threads.execute(() -> ended.completeExceptionally(failure));
  }

  private void deliver() {
    try {
      for (JobStatus status = take(); status != null && !ended.isDone(); status = take()) {
        onChange.accept(status);
        if (status.getEndedMs() != null) {
          ended.complete(status);
        }
      }
    } catch (RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
  }

  private synchronized @Nullable JobStatus take() {
    JobStatus status = next;
    next = null;
    calling = status != null;
    return status;
  }
}
