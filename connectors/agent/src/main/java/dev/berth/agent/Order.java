package dev.berth.agent;

/** The latest record of an attempt in the placements topic. */
sealed interface Order permits Placed, Order.Tombstone {
  /** The scheduler wants nothing more of the attempt. */
  record Tombstone(long timeMs) implements Order {}
}
