package dev.berth.engine.nodes;

import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Judges which nodes have gone silent, by the heartbeat topic's time alone, so that unread
 * heartbeats cannot expire a node. Nothing here is stored: a rebuilt engine renews every lease.
 */
public final class Leases {
  /** A tick takes a moment to come round, which must not look like a gap. */
  private static final long SHORTEST_GAP_MS = 1_000;

  private final Pool pool;

  /** Nodes that are not lost, the longest silent first. */
  private final Set<Node> byAge = new LinkedHashSet<>();

  private long clockMs = Time.NONE;

  public Leases(Pool pool) {
    this.pool = pool;
  }

  /** Moves the clock. After a gap in it Kafka was down, which is no node's fault. */
  public void advance(long timeMs) {
    if (clockMs == Time.NONE
        || timeMs - clockMs > Math.max(SHORTEST_GAP_MS, pool.spec.getNodeTimeoutMs() / 3)) {
      byAge.forEach(node -> node.heardMs = timeMs);
    }
    clockMs = Math.max(clockMs, timeMs);
  }

  public void renew(Node node) {
    node.heardMs = clockMs;
    byAge.remove(node);
    byAge.add(node);
  }

  long silenceMs(Node node) {
    return clockMs - node.heardMs;
  }

  void drop(Node node) {
    byAge.remove(node);
  }

  /** By name, so that the result does not depend on who happened to report first. */
  List<Node> expired() {
    if (clockMs == Time.NONE || byAge.isEmpty() || !expired(byAge.iterator().next())) {
      return List.of();
    }
    return byAge.stream()
        .takeWhile(this::expired)
        .sorted(Comparator.comparing(node -> node.name))
        .toList();
  }

  private boolean expired(Node node) {
    return silenceMs(node) >= pool.spec.getNodeTimeoutMs();
  }

  /** When a lease ends, or sooner, so that silence of all nodes does not look like a gap. */
  public long nextTickMs() {
    if (byAge.isEmpty()) {
      return Time.NEVER;
    }
    long timeoutMs = pool.spec.getNodeTimeoutMs();
    return clockMs == Time.NONE
        ? pool.nowMs
        : Math.min(clockMs + timeoutMs / 6, byAge.iterator().next().heardMs + timeoutMs);
  }
}
