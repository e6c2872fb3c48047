package dev.berth.gateway.api;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One page of an ordered list. A cursor is the key of the last item given, so items that come or go
 * between two pages cause no repeat and no gap among the others.
 */
record Page<T>(List<T> items, int total, boolean more) {
  static <T> Page<T> of(Iterable<T> all, Predicate<T> wanted, Predicate<T> pastCursor, int limit) {
    List<T> items = new ArrayList<>();
    int total = 0;
    boolean more = false;
    for (T item : all) {
      if (wanted.test(item)) {
        total++;
        if (!more && pastCursor.test(item)) {
          more = items.size() == limit;
          if (!more) {
            items.add(item);
          }
        }
      }
    }
    return new Page<>(items, total, more);
  }

  Map<String, Object> toJson(String name, Function<T, Object> shape, Function<T, Object> key) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put(name, items.stream().map(shape).toList());
    json.put("total", total);
    if (more) {
      json.put("next", key.apply(items.get(items.size() - 1)).toString());
    }
    return json;
  }
}
