package dev.berth.streams;

/**
 * Says when one pool needs a tick. The engine's times are the broker's, so this also tracks how far
 * the broker's clock is ahead of ours: each tick was appended between its sending and its return.
 */
final class Ticker {
  /** A committed tick is never lost, but one may wait behind a backlog or be deleted unread. */
  private static final long RESEND_MS = 5_000;

  private boolean awaited;
  private long firstSentMs;
  private long lastSentMs;
  private long brokerAheadMs;

  /** When to send the next tick, by our clock. */
  long dueMs(long wakeMs) {
    if (awaited) {
      return lastSentMs + RESEND_MS;
    }
    return wakeMs == Long.MAX_VALUE ? wakeMs : Math.max(0, wakeMs) - brokerAheadMs;
  }

  long awaitedSinceMs() {
    return awaited ? firstSentMs : Long.MAX_VALUE;
  }

  void sent(long nowMs) {
    if (!awaited) {
      firstSentMs = nowMs;
    }
    awaited = true;
    lastSentMs = nowMs;
  }

  /** Returns whether the tick is an awaited one, and not a former owner's or a stranger's. */
  boolean received(long sentMs, long appendedMs, long nowMs) {
    if (!awaited || (sentMs != firstSentMs && sentMs != lastSentMs)) {
      return false;
    }
    awaited = false;
    brokerAheadMs = Math.max(appendedMs - nowMs, Math.min(brokerAheadMs, appendedMs - sentMs));
    return true;
  }
}
