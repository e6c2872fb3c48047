package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.wire.Partitions;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * An output record's topic and key, and the name that picks its partition.
 *
 * @param byNode whether {@code owner} is a node's name; otherwise it is a pool's, or the key itself
 * @param counts numbers of partitions under which it is also written; see {@link OutputMarks}
 */
record OutputAddress(String topic, String key, String owner, boolean byNode, List<Integer> counts) {
  static OutputAddress of(String topic, String key, String owner) {
    return new OutputAddress(topic, key, owner, false, List.of());
  }

  byte[] keyBytes() {
    return key.getBytes(UTF_8);
  }

  Optional<Set<Integer>> partitions(int present) {
    Set<Integer> partitions = Set.of(partition(present));
    for (int count : counts) {
      if (count < present) {
        partitions = new HashSet<>(partitions);
        partitions.add(partition(count));
      }
    }
    return Optional.of(partitions);
  }

  private int partition(int count) {
    return byNode ? Partitions.ofNode(owner, count) : Partitions.ofPool(owner, count);
  }
}
