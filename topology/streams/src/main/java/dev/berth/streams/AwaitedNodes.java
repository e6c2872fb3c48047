package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.engine.io.Store;
import dev.berth.schemas.wire.Keys;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The nodes of a restored backup whose agents have yet to be heard. Pointing every agent at the new
 * installation takes longer than a lease, so theirs are renewed for them for a while. Like a lease,
 * that time begins again when the partition changes hands.
 */
final class AwaitedNodes {
  static final String SECTION = "awaited";

  /** Half of the shortest {@code nodeTimeout}. */
  private static final long RENEW_EVERY_MS = 50;

  private static final class Wait {
    final Set<String> nodes = new HashSet<>();
    final long forMs;
    long sinceMs;
    long renewedMs;

    Wait(long forMs) {
      this.forMs = forMs;
    }
  }

  private final Store store;
  private final Map<String, Wait> byPool = new HashMap<>();

  AwaitedNodes(Store store) {
    this.store = store;
    store.forEach(
        (key, entry) -> {
          String pool = Keys.pool(key);
          byPool
              .computeIfAbsent(pool, unused -> new Wait(OwnEntries.open(entry).getLong()))
              .nodes
              .add(key.substring(pool.length() + 1));
        });
  }

  static String key(String pool, String node) {
    return pool + "/" + node;
  }

  static byte[] entry(long waitMs) {
    return OwnEntries.create(Long.BYTES, fields -> fields.putLong(waitMs));
  }

  /** Call before a heartbeat or tick moves its pool's leases on to this time. */
  void renew(Command command, long timeMs, HostedPools pools) {
    String pool = command.getPool();
    Wait wait = byPool.get(pool);
    if (wait == null) {
      return;
    }
    wait.sinceMs = wait.sinceMs == 0 ? timeMs : wait.sinceMs;
    if (timeMs - wait.sinceMs >= wait.forMs) {
      wait.nodes.forEach(node -> store.delete(key(pool, node)));
      wait.nodes.clear();
    } else if (timeMs - wait.renewedMs >= RENEW_EVERY_MS) {
      wait.renewedMs = timeMs;
      pools.vouchFor(pool, wait.nodes, timeMs);
    }
    // Another incarnation ends the wait too, or it would be fenced off for all that time.
    if (command.getHeartbeat() != null && wait.nodes.remove(command.getHeartbeat().getNode())) {
      store.delete(key(pool, command.getHeartbeat().getNode()));
    }
    if (wait.nodes.isEmpty()) {
      byPool.remove(pool);
    }
  }
}
