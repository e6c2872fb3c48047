package dev.berth.importers;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The Capacity Scheduler's properties. It notes which were asked for, to warn of the rest. */
final class YarnSettings {
  static final String PREFIX = "yarn.scheduler.capacity.";

  private final Map<String, HadoopProperty> byName;
  private final Set<String> carried = new HashSet<>();

  YarnSettings(Map<String, HadoopProperty> byName) {
    this.byName = byName;
  }

  @Nullable HadoopProperty named(String name) {
    carried.add(name);
    return byName.get(name);
  }

  /** A key of the scheduler as a whole. An empty value counts as none. */
  @Nullable HadoopProperty general(String key) {
    HadoopProperty setting = named(PREFIX + key);
    return setting == null || setting.value().isEmpty() ? null : setting;
  }

  List<HadoopProperty> matching(Pattern name) {
    List<HadoopProperty> found =
        byName.values().stream().filter(setting -> name.matcher(setting.name()).matches()).toList();
    found.forEach(setting -> carried.add(setting.name()));
    return found;
  }

  /** {@code queue} is a path from {@code root}. */
  @Nullable HadoopProperty of(String queue, String key) {
    return named(PREFIX + queue + "." + key);
  }

  /** For a key that can also be set for all queues. */
  @Nullable HadoopProperty ofQueueOrAll(String queue, String key) {
    HadoopProperty forAll = named(PREFIX + key);
    HadoopProperty own = of(queue, key);
    return own == null ? forAll : own;
  }

  void warnOfTheRest(Warnings warnings) {
    for (HadoopProperty setting : byName.values()) {
      if (!carried.contains(setting.name()) && !setting.value().isEmpty()) {
        warnings.noCounterpart(setting.line(), setting.name());
      }
    }
  }
}
