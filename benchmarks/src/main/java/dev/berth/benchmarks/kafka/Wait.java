package dev.berth.benchmarks.kafka;

import dev.berth.benchmarks.core.Miscount;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waiting, with a limit. */
final class Wait {
  private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(90);

  private Wait() {}

  static void until(String what, BooleanSupplier done) {
    long startNs = System.nanoTime();
    while (!done.getAsBoolean()) {
      Miscount.check(System.nanoTime() - startNs < LIMIT_NS, "gave up waiting for " + what);
      seconds(0.005);
    }
  }

  /** Unlike {@link #until}, this takes no CPU and adds no delay. */
  static void atMost(CompletableFuture<?> event, String what) {
    boolean happened =
        event
            .thenApply(result -> true)
            .completeOnTimeout(false, LIMIT_NS, TimeUnit.NANOSECONDS)
            .join();
    Miscount.check(happened, "gave up waiting for " + what);
  }

  static void seconds(double seconds) {
    untilNs(System.nanoTime() + (long) (seconds * 1e9));
  }

  static void untilNs(long timeNs) {
    for (long leftNs = timeNs - System.nanoTime();
        leftNs > 0;
        leftNs = timeNs - System.nanoTime()) {
      LockSupport.parkNanos(leftNs);
    }
  }
}
