package dev.berth.engine.state;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.NodeState;
import dev.berth.avro.state.StoredNode;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A machine, what runs on it, and the room that is kept on it. */
public final class Node {
  /** What is said of a node that is {@link #deaf}. */
  public static final String DEAF = "does not read its placements, and gets no work until it does";

  public final String name;

  final StoredNode stored;

  // Derived.
  Map<String, String> labels = Map.of();
  Set<String> abilities = Set.of();
  List<String> dedicatedTo = List.of();
  Room empty = MutableRoom.of(Resources.NONE);
  MutableRoom free = empty.copy();
  MutableRoom lasting = empty.copy();
  final Map<Long, Attempt> attempts = new LinkedHashMap<>();
  final Map<Long, Orphan> orphans = new TreeMap<>();
  final List<Claim> claims = new ArrayList<>(0);
  final List<Spot> reserved = new ArrayList<>(0);
  @Nullable Reservation reservation;
  long changedAt;
  int tier;
  @Nullable NodeIndex index;
  NodeIndex.@Nullable Entry entry;
  private long version;
  private @Nullable Room unclaimed;
  private @Nullable Room unreserved;

  Node(StoredNode stored) {
    this.name = stored.getInfo().getNode();
    this.stored = stored;
  }

  /** The heartbeat that last changed it, without its reports. */
  public Heartbeat info() {
    return stored.getInfo();
  }

  public boolean lost() {
    return stored.getLost();
  }

  public boolean draining() {
    return stored.getDraining();
  }

  public long drainDeadlineMs() {
    return stored.getDrainDeadlineMs();
  }

  /** Whether its agent sends heartbeats, but has shown that it does not read its placements. */
  public boolean deaf() {
    return stored.getDeaf();
  }

  /** Whether it gets no work for a while, since launch after launch has failed. */
  public boolean resting() {
    return stored.getRest() != null;
  }

  /** Launches that have failed since the last that worked. */
  public int failedLaunches() {
    return stored.getFailedLaunches();
  }

  public long lastFailedJobId() {
    return stored.getLastFailedJobId();
  }

  /** How often it has rested since then. */
  public int rests() {
    return stored.getRests();
  }

  long dueMs() {
    return Math.min(drainDeadlineMs(), resting() ? stored.getRest().getUntilMs() : Time.NEVER);
  }

  /** Why it takes no work though nobody has drained it, in words, or null. */
  public @Nullable String trouble() {
    if (deaf()) {
      return "its agent " + DEAF;
    }
    if (info().getUnfit() != null) {
      return "it can launch nothing: " + info().getUnfit();
    }
    return resting() ? "it " + stored.getRest().getCause() : null;
  }

  /** Whether it is there, or away for maintenance. Work that fits only such a node waits for it. */
  public boolean expected() {
    return !lost() || draining();
  }

  /** Where other nodes reach it. */
  String address() {
    return info().getAddress().isEmpty() ? name : info().getAddress();
  }

  /** Its agent's labels, and its name as {@code node}. */
  public Map<String, String> labels() {
    return labels;
  }

  /** The queues whose jobs alone may run here, or none if anyone's may. */
  public List<String> dedicatedTo() {
    return dedicatedTo;
  }

  public boolean can(String ability) {
    return abilities.contains(ability);
  }

  /** For {@code maxPer}, where all nodes without the label count as one value. */
  public String valueOf(String label) {
    return labels.getOrDefault(label, "");
  }

  /** Its capacity. */
  public Room empty() {
    return empty;
  }

  public Room free() {
    return free;
  }

  /** What would be free if all but the services had ended. */
  public Room lasting() {
    return lasting;
  }

  /** In the order of their ids. */
  public Collection<Attempt> attempts() {
    return Collections.unmodifiableCollection(attempts.values());
  }

  public @Nullable Attempt attempt(long id) {
    return attempts.get(id);
  }

  public Collection<Orphan> orphans() {
    return Collections.unmodifiableCollection(orphans.values());
  }

  public @Nullable Orphan orphan(long attemptId) {
    return orphans.get(attemptId);
  }

  public List<Claim> claims() {
    return Collections.unmodifiableList(claims);
  }

  public @Nullable Reservation reservation() {
    return reservation;
  }

  private long reservedStartMs() {
    return reservation == null ? Time.NEVER : reservation.startMs();
  }

  /** Rises with every change to its room. */
  public long version() {
    return version;
  }

  /** Whether it takes new work. */
  public boolean open() {
    return !lost() && !draining() && !deaf() && !resting() && info().getUnfit() == null;
  }

  public boolean hasGpus() {
    return empty.deviceCount() > 0;
  }

  public NodeState state() {
    if (lost()) {
      return NodeState.LOST;
    }
    if (draining()) {
      return attempts.isEmpty() && orphans.isEmpty() ? NodeState.DRAINED : NodeState.DRAINING;
    }
    return NodeState.READY;
  }

  /**
   * The room that a task which ends by then may take: what is free, less what claims and the
   * reservation will need. {@link Time#NONE} disregards the reservation.
   */
  public Room roomFor(long endsByMs) {
    if (endsByMs <= reservedStartMs()) {
      if (claims.isEmpty()) {
        return free;
      }
      if (unclaimed == null) {
        unclaimed = spareNow(Time.NONE);
      }
      return unclaimed;
    }
    if (unreserved == null) {
      unreserved = spareNow(endsByMs);
    }
    return unreserved;
  }

  private Room spareNow(long endsByMs) {
    MutableRoom room = spare(endsByMs);
    room.lowerTo(free);
    return room;
  }

  /** A copy of what is free, less all that is claimed. */
  public MutableRoom freeLessClaims() {
    MutableRoom room = free.copy();
    claims.forEach(claim -> room.take(claim.variant().request(), claim.devices()));
    return room;
  }

  /** As {@link #roomFor}, but once all that is leaving has left. The result is a copy. */
  public MutableRoom spare(long endsByMs) {
    MutableRoom spare = freeLessClaims();
    for (Attempt attempt : attempts.values()) {
      if (attempt.leaving()) {
        spare.give(attempt.request(), attempt.devices);
      }
    }
    if (endsByMs > reservedStartMs()) {
      MutableRoom then = spare.copy();
      reserved.forEach(spot -> then.take(spot.variant().request(), spot.devices()));
      for (Attempt attempt : attempts.values()) {
        if (!attempt.stopping() && attempt.endsByMs <= reservedStartMs()) {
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
