package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.avro.HealthCheck;

/**
 * When to check a task, and when to give it up. Until its first pass a task is checked often, so
 * that an update need not wait for it, but failures count no faster than {@code every}.
 */
final class HealthSchedule {
  static final int FAILURES = 3;

  private static final long FIRST_DELAY_MS = 50;
  private static final long LONGEST_EARLY_DELAY_MS = 1_000;

  private final long everyMs;
  private final long graceMs;
  private long launchedMs;
  private boolean hasPassed;
  private long countsFromMs;
  private long dueMs;
  private int failures;

  HealthSchedule(HealthCheck check, long launchedMs, boolean hasPassed) {
    this.everyMs = AttemptRecord.bounded(check.getEveryMs());
    this.graceMs = AttemptRecord.bounded(check.getGraceMs());
    this.hasPassed = hasPassed;
    startAt(launchedMs);
  }

  /** The time that a task took to prepare is not part of its grace. */
  void startAt(long nowMs) {
    launchedMs = nowMs;
    countsFromMs = nowMs + graceMs;
  }

  /** Never while a check is under way. */
  long dueMs() {
    return dueMs;
  }

  void begin() {
    dueMs = Long.MAX_VALUE;
  }

  void finish(boolean passed, long nowMs) {
    if (passed) {
      hasPassed = true;
      failures = 0;
    } else if (nowMs >= countsFromMs) {
      failures++;
      countsFromMs = nowMs + everyMs;
    }
    long earlyMs =
        Math.min(LONGEST_EARLY_DELAY_MS, Math.max(FIRST_DELAY_MS, (nowMs - launchedMs) / 4));
    dueMs = nowMs + (hasPassed ? everyMs : Math.min(everyMs, earlyMs));
  }

  boolean hasFailed() {
    return failures >= FAILURES;
  }
}
