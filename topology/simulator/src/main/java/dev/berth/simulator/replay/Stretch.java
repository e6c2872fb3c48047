package dev.berth.simulator.replay;

import dev.berth.schemas.spec.Refusal;

/** The time that a replay reports on. Its end is not in it. */
public record Stretch(long sinceMs, long untilMs) {
  public Stretch {
    if (sinceMs >= untilMs) {
      throw Refusal.invalid("expected the stretch to start before it ends");
    }
  }

  boolean contains(long timeMs) {
    return timeMs >= sinceMs && timeMs < untilMs;
  }

  long overlapMs(long fromMs, long toMs) {
    return Math.max(0, Math.min(toMs, untilMs) - Math.max(fromMs, sinceMs));
  }
}
