package dev.berth.gateway.view;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets requests wait for something that a follower's thread brings about. */
final class Signal {
  synchronized void raise() {
    notifyAll();
  }

  /** Whether the condition came true in time. It must be cheap, and is tried after each raise. */
  synchronized boolean await(BooleanSupplier condition, long timeoutMs)
      throws InterruptedException {
    long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMs);
    while (!condition.getAsBoolean()) {
      long leftNs = deadlineNs - System.nanoTime();
      if (leftNs <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNs);
    }
    return true;
  }
}
