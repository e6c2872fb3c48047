package dev.berth.streams;

import dev.berth.schemas.spec.Codes;

/** How a scheduler stands. */
public enum Health {
  /** It is joining the other schedulers for the first time. */
  STARTING,
  /** Partitions are changing hands, or their state is being read from Kafka. */
  RESTORING,
  /** It runs all the partitions that it was given, which may be none. */
  READY,
  /** It runs its partitions, but a pool on them is frozen. */
  DEGRADED,
  /** It cannot decide just now, for a cause that it names, and keeps trying. */
  BLOCKED,
  /** It has stopped for good. */
  FAILED;

  public boolean isDeciding() {
    return this == READY || this == DEGRADED;
  }

  public String code() {
    return Codes.of(this);
  }
}
