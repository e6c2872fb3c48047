package dev.berth.schemas.files;

import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Quantities;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds one mapping of a job or pool file. What is null or empty is left out. */
final class Keys {
  private final Map<String, Object> values = new LinkedHashMap<>();
  private final boolean withDefaults;

  Keys(boolean withDefaults) {
    this.withDefaults = withDefaults;
  }

  /** A mapping to go inside this one. */
  Keys nested() {
    return new Keys(withDefaults);
  }

  Keys put(String key, @Nullable Object value) {
    boolean empty =
        (value instanceof Map<?, ?> map && map.isEmpty())
            || (value instanceof Collection<?> items && items.isEmpty());
    if (value != null && !empty) {
      values.put(key, value instanceof Enum<?> code ? Codes.of(code) : value);
    }
    return this;
  }

  /** A null value stands for the default. */
  Keys put(String key, @Nullable Object value, Object defaultValue) {
    boolean isDefault = value == null || value.equals(defaultValue);
    return put(key, !isDefault ? value : withDefaults ? defaultValue : null);
  }

  Keys duration(String key, @Nullable Long durationMs) {
    return put(key, durationMs == null ? null : Durations.format(durationMs));
  }

  Keys duration(String key, long durationMs, long defaultMs) {
    return put(key, Durations.format(durationMs), Durations.format(defaultMs));
  }

  Keys amounts(Map<String, Long> amounts, Map<String, Long> defaults) {
    Map<String, Long> sorted = new TreeMap<>(Quantities.ORDER);
    sorted.putAll(defaults);
    sorted.putAll(amounts);
    sorted.forEach(
        (resource, amount) -> {
          if (withDefaults || !amount.equals(defaults.get(resource))) {
            String text = Quantities.format(resource, amount);
            put(resource, Constraint.isNumber(text) ? Long.valueOf(text) : text);
          }
        });
    return this;
  }

  Map<String, Object> map() {
    return values;
  }
}
