package dev.berth.engine.model;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.NodeState;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A machine, what runs on it, and the room that is kept on it. */
public final class Node {
  /** What is said of a node that is {@link #deaf}. */
  public static final String DEAF = "does not read its placements, and gets no work until it does";

  // Durable.
  public final String name;

  /** The heartbeat that last changed it, without its reports. */
  public Heartbeat info;

  public boolean lost;
  public boolean draining;
  public long drainDeadlineMs = Time.NEVER;

  /** Its agent sends heartbeats, but has shown that it does not read its placements. */
  public boolean deaf;

  // Derived.
  public Map<String, String> labels = Map.of();
  public Room empty = Room.of(new Tally());
  public Room free = empty;

  /** What would be free if all but the services had ended. */
  public Room lasting = empty;

  /** In the order of their ids. */
  public final Map<Long, Attempt> attempts = new LinkedHashMap<>();

  public final Map<Long, Orphan> orphans = new TreeMap<>();
  public final List<Claim> claims = new ArrayList<>(0);
  public final List<Spot> reserved = new ArrayList<>(0);
  long reservedStartMs = Time.NONE;
  public long heardMs;

  /** Rises with every change to its room. */
  public long version;

  long changedAt;
  NodeIndex.@Nullable Entry entry;
  private @Nullable Room unclaimed;
  private @Nullable Room unreserved;

  public Node(Heartbeat info) {
    this.name = info.getNode();
    this.info = info;
  }

  /** Whether it takes new work. */
  public boolean open() {
    return !lost && !draining && !deaf;
  }

  public boolean hasGpus() {
    return empty.deviceCount() > 0;
  }

  public NodeState state() {
    if (lost) {
      return NodeState.LOST;
    }
    if (draining) {
      return attempts.isEmpty() && orphans.isEmpty() ? NodeState.DRAINED : NodeState.DRAINING;
    }
    return NodeState.READY;
  }

  /**
   * The room that a task which ends by then may take: what is free, less what claims and the
   * reservation will need. {@link Time#NONE} disregards the reservation. Do not change the result.
   */
  public Room roomFor(long endsByMs) {
    if (reserved.isEmpty() || endsByMs <= reservedStartMs) {
      if (claims.isEmpty()) {
        return free;
      }
      if (unclaimed == null) {
        unclaimed = spare(Time.NONE);
        unclaimed.lowerTo(free);
      }
      return unclaimed;
    }
    if (unreserved == null) {
      Room room = spare(endsByMs);
      room.lowerTo(free);
      unreserved = room;
    }
    return unreserved;
  }

  /** As {@link #roomFor}, but once all that is leaving has left. The result is a copy. */
  public Room spare(long endsByMs) {
    Room spare = free.copy();
    claims.forEach(claim -> spare.take(claim.variant().request(), claim.devices()));
    for (Attempt attempt : attempts.values()) {
      if (attempt.leaving()) {
        spare.give(attempt.request(), attempt.devices);
      }
    }
    if (!reserved.isEmpty() && endsByMs > reservedStartMs) {
      Room then = spare.copy();
      reserved.forEach(spot -> then.take(spot.variant().request(), spot.devices()));
      for (Attempt attempt : attempts.values()) {
        if (!attempt.stopping() && attempt.endsByMs <= reservedStartMs) {
          then.give(attempt.request(), attempt.devices);
        }
      }
      spare.lowerTo(then);
    }
    return spare;
  }

  void roomChanged() {
    version++;
    unclaimed = null;
    unreserved = null;
  }
}
