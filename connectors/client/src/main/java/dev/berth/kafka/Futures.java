package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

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
      Thread.currentThread().interrupt();
      throw new SetupException("interrupted while waiting for an answer", e);
    }
  }
}
