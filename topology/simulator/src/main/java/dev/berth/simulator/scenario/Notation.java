package dev.berth.simulator.scenario;

import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows a tree of maps, lists and scalars on one line, as YAML's flow style does. */
public final class Notation {
  private Notation() {}

  /** Nothing is quoted, so this is YAML only for scalars that need no quotes. */
  public static String of(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> entry.getKey() + ": " + of(entry.getValue()))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(Notation::of).collect(Collectors.joining(", ", "[", "]"));
    }
    return String.valueOf(value);
  }
}
