package dev.berth.engine.nodes;

import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Judges which nodes have gone silent, by the heartbeat topic's time alone, so that unread
 * heartbeats cannot expire a node. Nothing here is stored: a rebuilt engine renews every lease.
 */
public final class Leases {
  /** A tick takes a moment to come round, which must not look like a gap. */
  private static final long SHORTEST_GAP_MS = 1_000;

  private final Pool pool;

  /** When each node that is not lost was last heard, the longest silent first. */
  private final Map<Node, Long> heardMs = new LinkedHashMap<>();

  private long clockMs = Time.NONE;

  public Leases(Pool pool) {
    this.pool = pool;
  }

  /** Moves the clock. After a gap in it Kafka was down, which is no node's fault. */
  public void advance(long timeMs) {
    if (clockMs == Time.NONE
        || timeMs - clockMs > Math.max(SHORTEST_GAP_MS, pool.spec().getNodeTimeoutMs() / 3)) {
      heardMs.replaceAll((node, before) -> timeMs);
    }
    clockMs = Math.max(clockMs, timeMs);
  }

  public void renew(Node node) {
    heardMs.remove(node);
    heardMs.put(node, clockMs);
  }

  /** A lost node has been silent for the whole timeout. */
  long silenceMs(Node node) {
    Long lastMs = heardMs.get(node);
    return lastMs == null ? Long.MAX_VALUE : clockMs - lastMs;
  }

  void drop(Node node) {
    heardMs.remove(node);
  }

  /** By name, so that the result does not depend on who happened to report first. */
  List<Node> expired() {
    if (clockMs == Time.NONE || heardMs.isEmpty() || !expired(heardMs.keySet().iterator().next())) {
      return List.of();
    }
    return heardMs.keySet().stream()
        .takeWhile(this::expired)
        .sorted(Comparator.comparing(node -> node.name))
        .toList();
  }

  private boolean expired(Node node) {
    return silenceMs(node) >= pool.spec().getNodeTimeoutMs();
  }

  /** When a lease ends, or sooner, so that silence of all nodes does not look like a gap. */
  public long nextTickMs() {
    if (heardMs.isEmpty()) {
      return Time.NEVER;
    }
    long timeoutMs = pool.spec().getNodeTimeoutMs();
    return clockMs == Time.NONE
        ? pool.nowMs()
        : Math.min(clockMs + timeoutMs / 6, heardMs.values().iterator().next() + timeoutMs);
  }
}
