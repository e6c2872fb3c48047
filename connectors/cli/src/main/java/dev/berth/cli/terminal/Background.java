package dev.berth.cli.terminal;

import dev.berth.schemas.host.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Blocking work on threads that do not keep the process alive. */
public final class Background {
  private Background() {}

  public static <T> CompletableFuture<T> supply(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, Background::onNewThread);
  }

  public static CompletableFuture<Void> run(Runnable work) {
    return CompletableFuture.runAsync(work, Background::onNewThread);
  }

  private static void onNewThread(Runnable work) {
    Daemons.thread("berth-background", work).start();
  }

  /** The work's result, or exit code 3 with this message once the time is up. */
  public static <T> T within(long timeoutMs, Supplier<T> work, String late) {
    CompletableFuture<T> result = supply(work);
    if (!endsWithin(timeoutMs, result)) {
      throw Failure.unreachable(late);
    }
    return result.join();
  }

  /** Whether the work ends in time, well or badly. */
  public static boolean endsWithin(long timeoutMs, CompletableFuture<?> work) {
    try {
      work.get(timeoutMs, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      return work.isDone();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return work.isDone();
  }

  public static void pause(long durationMs) {
    try {
      Thread.sleep(durationMs);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.failed("interrupted");
    }
  }
}
