package dev.berth.simulator.cluster;

/** What a bad link does to a node's heartbeats and the reports in them. */
public enum Disturbance {
  /** None arrives, though the agent still reads its placements. */
  LOST,
  /** Each arrives at once, and again after the delay. */
  REPEATED,
  /** Each arrives after the delay, in order. */
  LATE,
  /** Every second one arrives after the delay, behind later ones. */
  REORDERED
}
