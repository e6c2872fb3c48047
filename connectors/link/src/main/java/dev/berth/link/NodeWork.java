package dev.berth.link;

import dev.berth.avro.Heartbeat;

/** What runs on a node. The link calls it on its one thread, so no method may block. */
public interface NodeWork {
  /** Which reports a heartbeat carries. Each scope includes those before it. */
  enum Scope {
    CHANGES,
    UNACKNOWLEDGED_ENDS,
    COMPLETE
  }

  /** Whether a tombstone for this id would mean anything. */
  boolean knows(long attemptId);

  /** Called only once the placements have been read to their end. */
  void obey(PlacementOrder order);

  /** Another agent had the node's name at that time, so nothing placed earlier is still wanted. */
  void fenceOff(long timeMs);

  /** Does all that is due, and gives the time when more will be. */
  long step(long nowMs);

  /** Whether a heartbeat should go at once. */
  boolean hasNews();

  /** Sets the reports, and whatever else about the node can change. */
  void describe(Heartbeat heartbeat, Scope scope);

  /** The least {@code disconnectAfterMs} of any attempt here. */
  default long shortestLeaseMs() {
    return Long.MAX_VALUE;
  }

  /** How long news may gather after a step. */
  default long restMs() {
    return 0;
  }
}
