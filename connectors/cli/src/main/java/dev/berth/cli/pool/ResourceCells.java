package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import dev.berth.schemas.spec.Quantities;
import java.util.Map;
import java.util.stream.Collectors;

/** Resources for a table's cell, which is empty where there are none. */
final class ResourceCells {
  private ResourceCells() {}

  /** Such as "1.5/8", for an entity with {@code used} and {@code capacity}. */
  static String use(JsonNode entity, String resource) {
    long used = entity.path("used").path(resource).asLong();
    long capacity = entity.path("capacity").path(resource).asLong();
    if (used == 0 && capacity == 0) {
      return "";
    }
    return Quantities.brief(resource, used) + "/" + Quantities.brief(resource, capacity);
  }

  /** A limit of zero is shown, since it differs from no limit. */
  static String limits(JsonNode resources) {
    return describe(Json.amounts(resources));
  }

  static String used(JsonNode resources) {
    Map<String, Long> amounts = Json.amounts(resources);
    amounts.values().removeIf(amount -> amount == 0);
    return describe(amounts);
  }

  /** A mean is no round amount, so it is rounded. */
  static String past(JsonNode resources) {
    return Json.amounts(resources).entrySet().stream()
        .map(mean -> Quantities.brief(mean.getKey(), mean.getValue()) + " " + mean.getKey())
        .collect(Collectors.joining(", "));
  }

  private static String describe(Map<String, Long> amounts) {
    return amounts.isEmpty() ? "" : Quantities.describe(amounts);
  }
}
