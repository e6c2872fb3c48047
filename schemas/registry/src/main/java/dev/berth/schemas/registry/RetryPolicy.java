package dev.berth.schemas.registry;

import java.util.concurrent.ThreadLocalRandom;

/** How often a request is repeated, and after how long. */
record RetryPolicy(int retries, int firstWaitMs, int maxWaitMs) {
  /** Anywhere below a limit that doubles, so that many clients do not all come back at once. */
  long waitMs(int retriesSoFar) {
    long limitMs = Math.min(maxWaitMs, (long) firstWaitMs << Math.min(retriesSoFar, 30));
    return ThreadLocalRandom.current().nextLong(limitMs + 1);
  }
}
