package dev.berth.schemas.files;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pool under the keys of a pool file, as maps, lists, strings, numbers and booleans. */
public final class PoolNotation {
  // The schemas own the defaults.
  private static final PoolSpec POOL = PoolSpec.newBuilder().build();
  private static final QueueSpec QUEUE = QueueSpec.newBuilder().setPath("").build();

  private final Map<String, List<QueueSpec>> byParent = new HashMap<>();

  private PoolNotation(PoolSpec pool) {
    for (QueueSpec queue : pool.getQueues()) {
      String prefix = queue.getPath().substring(0, queue.getPath().lastIndexOf('.') + 1);
      byParent.computeIfAbsent(prefix, unused -> new ArrayList<>()).add(queue);
    }
  }

  /** With defaults left out. */
  public static Map<String, Object> of(PoolSpec pool) {
    Keys keys =
        new Keys(false)
            .duration("nodeTimeout", pool.getNodeTimeoutMs(), POOL.getNodeTimeoutMs())
            .duration(
                "unsatisfiableGrace",
                pool.getUnsatisfiableGraceMs(),
                POOL.getUnsatisfiableGraceMs());
    if (pool.getPreemptAfterMs() == null) {
      keys.put("preemptAfter", "never");
    } else {
      keys.duration("preemptAfter", pool.getPreemptAfterMs(), POOL.getPreemptAfterMs());
    }
    return keys.duration("reserveAfter", pool.getReserveAfterMs(), POOL.getReserveAfterMs())
        .put("placement", pool.getPlacement(), POOL.getPlacement())
        .put("queues", new PoolNotation(pool).queues(""))
        .map();
  }

  private List<Map<String, Object>> queues(String prefix) {
    return byParent.getOrDefault(prefix, List.of()).stream()
        .map(queue -> queue(queue.getPath().substring(prefix.length()), queue))
        .toList();
  }

  private Map<String, Object> queue(String name, QueueSpec queue) {
    Keys keys =
        new Keys(false)
            .put("name", name)
            .put("guarantee", quota(queue.getGuarantee()))
            .put("max", quota(queue.getMax()))
            .put("weight", decimal(queue.getWeight()), decimal(QUEUE.getWeight()))
            .put("order", queue.getOrder(), QUEUE.getOrder())
            .duration("ageLimit", queue.getAgeLimitMs(), QUEUE.getAgeLimitMs())
            .put("minUserPercent", queue.getMinUserPercent(), QUEUE.getMinUserPercent())
            .put("userMax", quota(queue.getUserMax()))
            .duration("minRunTime", queue.getMinRunTimeMs(), QUEUE.getMinRunTimeMs())
            .put("preemptible", queue.getPreemptible(), QUEUE.getPreemptible())
            .put("maxRunningJobs", queue.getMaxRunningJobs())
            .put("maxJobs", queue.getMaxJobs())
            .put("closed", queue.getClosed(), QUEUE.getClosed());
    if (queue.getUsers() != null) {
      // An empty list admits nobody, so it must not be left out.
      keys.map().put("users", List.copyOf(queue.getUsers()));
    }
    return keys.put("queues", queues(queue.getPath() + ".")).map();
  }

  private static @Nullable Object quota(@Nullable Quota quota) {
    if (quota == null) {
      return null;
    }
    if (quota.getPercent() == null) {
      return new Keys(false).amounts(quota.getAmounts(), Map.of()).map();
    }
    return BigDecimal.valueOf(quota.getPercent()).stripTrailingZeros().toPlainString() + "%";
  }

  private static Number decimal(double number) {
    if (number == Math.rint(number)) {
      return (long) number;
    }
    return number;
  }
}
