package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** The way from an agent to the heartbeats topic, which is instant unless it is disturbed. */
final class Link {
  private record Parcel(Command heartbeat, long sentMs, long dueMs, long number) {}

  private final PriorityQueue<Parcel> inFlight =
      new PriorityQueue<>(Comparator.comparingLong(Parcel::dueMs).thenComparing(Parcel::number));
  private Disturbance disturbance = Disturbance.LOST;
  private long disturbedUntilMs = Long.MIN_VALUE;
  private long delayMs;
  private long sent;
  private long inOrderFromMs = Long.MIN_VALUE;
  private long deliveredMs = Long.MIN_VALUE;

  void disturb(Disturbance disturbance, long untilMs, long delayMs) {
    this.disturbance = disturbance;
    this.disturbedUntilMs = untilMs;
    this.delayMs = delayMs;
  }

  /** Whether heartbeats may be failing to arrive at this time. */
  boolean isTroubled(long nowMs) {
    return nowMs <= disturbedUntilMs || !inFlight.isEmpty() || deliveredMs < disturbedUntilMs;
  }

  void send(Command heartbeat, long nowMs) {
    sent++;
    if (nowMs >= disturbedUntilMs) {
      post(heartbeat, nowMs, Math.max(nowMs, inOrderFromMs));
      return;
    }
    switch (disturbance) {
      case LOST -> {}
      case REPEATED -> {
        post(heartbeat, nowMs, nowMs);
        post(heartbeat, nowMs, nowMs + delayMs);
      }
      case LATE -> {
        inOrderFromMs = Math.max(inOrderFromMs, nowMs + delayMs);
        post(heartbeat, nowMs, inOrderFromMs);
      }
      case REORDERED -> post(heartbeat, nowMs, nowMs + (sent % 2) * delayMs);
    }
  }

  private void post(Command heartbeat, long sentMs, long dueMs) {
    inFlight.add(new Parcel(heartbeat, sentMs, dueMs, sent));
  }

  void deliver(long nowMs, Consumer<Command> topic) {
    while (nextDueMs() <= nowMs) {
      Parcel parcel = inFlight.remove();
      deliveredMs = Math.max(deliveredMs, parcel.sentMs);
      topic.accept(parcel.heartbeat);
    }
  }

  long nextDueMs() {
    Parcel next = inFlight.peek();
    return next == null ? NodeSpec.NEVER : next.dueMs;
  }

  /** When the latest heartbeat that has arrived was sent. */
  long deliveredMs() {
    return deliveredMs;
  }
}
