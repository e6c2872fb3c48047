package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.wire.Partitions;
import java.util.Optional;
import java.util.Set;

/**
 * An output record's key, and the name that picks its partition.
 *
 * @param byNode whether {@code owner} is a node's name; otherwise it is a pool's
 */
record Address(String key, String owner, boolean byNode) {
  static Address ofPool(String key, String pool) {
    return new Address(key, pool, false);
  }

  static Address ofNode(String key, String node) {
    return new Address(key, node, true);
  }

  byte[] keyBytes() {
    return key.getBytes(UTF_8);
  }

  Optional<Set<Integer>> partition(int partitions) {
    return Optional.of(
        Set.of(
            byNode ? Partitions.ofNode(owner, partitions) : Partitions.ofPool(owner, partitions)));
  }
}
