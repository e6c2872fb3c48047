package dev.berth.simulator.check;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's queues, with their percentages worked out against one live capacity. */
final class Quotas {
  private final Map<String, QueueSpec> queues = new HashMap<>();
  private final Map<String, Double> capacity = new HashMap<>();

  Quotas(PoolSpec pool, Map<String, Long> liveCapacity) {
    pool.getQueues().forEach(queue -> queues.put(queue.getPath(), queue));
    if (queues.isEmpty()) {
      queues.put("default", QueueSpec.newBuilder().setPath("default").build());
    }
    liveCapacity.forEach((resource, amount) -> capacity.put(resource, (double) amount));
    // A percentage says nothing of a resource that no live node has.
    capacity.values().removeIf(amount -> amount == 0);
  }

  /** Null for a queue that was removed. The rules leave open what limits it keeps. */
  @Nullable QueueSpec get(String path) {
    return queues.get(path);
  }

  /** The queue and its ancestors, as far as they are configured, from the leaf up. */
  List<QueueSpec> line(String path) {
    List<QueueSpec> line = new ArrayList<>();
    for (String at : paths(path)) {
      QueueSpec queue = queues.get(at);
      if (queue != null) {
        line.add(queue);
      }
    }
    return line;
  }

  /** The path and those above it, from the leaf up. */
  static List<String> paths(String path) {
    return Stream.iterate(path, at -> !at.isEmpty(), Quotas::parent).toList();
  }

  long maxTimeLimitMs(String path) {
    return line(path).stream()
        .map(QueueSpec::getMaxTimeLimitMs)
        .filter(Objects::nonNull)
        .reduce(Long.MAX_VALUE, Math::min);
  }

  @Nullable Long defaultTimeLimitMs(String path) {
    long nearestMs =
        line(path).stream()
            .map(QueueSpec::getDefaultTimeLimitMs)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(Long.MAX_VALUE);
    long limitMs = Math.min(nearestMs, maxTimeLimitMs(path));
    return limitMs == Long.MAX_VALUE ? null : limitMs;
  }

  Map<String, Double> max(QueueSpec queue) {
    return inherited(queue, QueueSpec::getMax);
  }

  Map<String, Double> guarantee(QueueSpec queue) {
    return inherited(queue, QueueSpec::getGuarantee);
  }

  /** What a {@code userMax} or a {@code groupMax} of the queue comes to. */
  Map<String, Double> part(QueueSpec queue, Quota quota) {
    return amounts(quota, queue.getMax() == null ? capacity : max(queue));
  }

  /** Whether the needs, on top of what is used, pass the limit. Its rounding is left open. */
  static Truth exceed(Map<String, Long> needs, Map<String, Long> used, Map<String, Double> limit) {
    Truth exceeds = Truth.NO;
    for (Map.Entry<String, Double> most : limit.entrySet()) {
      long needed = needs.getOrDefault(most.getKey(), 0L);
      double total = (double) needed + used.getOrDefault(most.getKey(), 0L);
      if (total > most.getValue()) {
        exceeds = exceeds.or(needed > 0 && total >= most.getValue() + 1 ? Truth.YES : Truth.MAYBE);
      }
    }
    return exceeds;
  }

  private Map<String, Double> inherited(QueueSpec queue, Function<QueueSpec, Quota> kind) {
    QueueSpec parent = queues.get(parent(queue.getPath()));
    boolean parentHasOne = parent != null && kind.apply(parent) != null;
    return amounts(
        kind.apply(queue), parent != null && parentHasOne ? inherited(parent, kind) : capacity);
  }

  private static Map<String, Double> amounts(@Nullable Quota quota, Map<String, Double> whole) {
    if (quota == null) {
      return Map.of();
    }
    Map<String, Double> amounts = new HashMap<>();
    if (quota.getPercent() == null) {
      quota.getAmounts().forEach((resource, amount) -> amounts.put(resource, (double) amount));
    } else {
      whole.forEach((resource, all) -> amounts.put(resource, all * quota.getPercent() / 100));
    }
    return amounts;
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }
}
