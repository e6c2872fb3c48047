package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Waiting without checked exceptions. */
public final class Futures {
  private Futures() {}

  /** The result, or the future's own failure without a wrapper. */
  public static <T> T join(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Returns whether it ended in time, well or badly. */
  static boolean awaitEnd(Future<?> future, Duration timeout) {
    try {
      future.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException e) {
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  static <T> CompletableFuture<T> onOwnThread(String name, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> Daemons.thread(name, task).start());
  }

  private static SetupException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SetupException("interrupted while waiting for an answer", cause);
  }
}
