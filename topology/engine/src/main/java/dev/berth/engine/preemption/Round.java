package dev.berth.engine.preemption;

import dev.berth.engine.model.Time;

/** What one round of preemption has spent and learnt. */
final class Round {
  long work;

  /** When the first attempt that was spared for its youth reaches its {@code minRunTime}. */
  long nextOfAgeMs = Time.NEVER;
}
