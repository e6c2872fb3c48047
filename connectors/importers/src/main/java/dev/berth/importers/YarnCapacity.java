package dev.berth.importers;

import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;

/** A YARN queue's {@code capacity} or {@code maximum-capacity}, in one of its three modes. */
sealed interface YarnCapacity {
  /** Of the parent's. */
  record Percent(double percent) implements YarnCapacity {}

  /** Against the siblings' weights. */
  record Weight(double weight) implements YarnCapacity {}

  record Absolute(Map<String, Long> amounts) implements YarnCapacity {}

  static YarnCapacity parse(HadoopProperty setting, Warnings warnings) {
    String text = setting.value();
    if (!text.startsWith("[") || !text.endsWith("]")) {
      return relative(setting, text);
    }
    Map<String, String> vector = vector(setting, text.substring(1, text.length() - 1));
    if (vector.values().stream().noneMatch(YarnCapacity::isRelative)) {
      Map<String, Long> amounts = new LinkedHashMap<>();
      vector.forEach(
          (resource, amount) -> amounts.put(resource, amount(setting, resource, amount)));
      return new Absolute(amounts);
    }
    String chosen =
        isRelative(vector.getOrDefault("memory", ""))
            ? vector.getOrDefault("memory", "")
            : vector.values().stream().filter(YarnCapacity::isRelative).findFirst().orElseThrow();
    if (!vector.values().stream().allMatch(chosen::equals)) {
      warnings.add(
          setting.line(),
          "%s: a different share of each resource has no counterpart; %s was taken for all"
              .formatted(setting.name(), chosen));
    }
    return relative(setting, chosen);
  }

  private static boolean isRelative(String amount) {
    return amount.endsWith("%") || amount.endsWith("w");
  }

  private static YarnCapacity relative(HadoopProperty setting, String text) {
    double number = setting.number(isRelative(text) ? text.substring(0, text.length() - 1) : text);
    if (number < 0 || (number > 100 && !text.endsWith("w"))) {
      throw setting.expected("0 to 100, a weight like 2w, or amounts like [memory=1024,vcores=1]");
    }
    return text.endsWith("w") ? new Weight(number) : new Percent(number);
  }

  private static Map<String, String> vector(HadoopProperty setting, String pairs) {
    Map<String, String> vector = new LinkedHashMap<>();
    for (String pair : pairs.split(",", -1)) {
      String[] sides = pair.split("=", -1);
      if (sides.length != 2) {
        throw setting.expected("amounts like [memory=1024,vcores=1]");
      }
      String resource =
          switch (sides[0].strip()) {
            case "vcores" -> "cpu";
            case "memory-mb" -> "memory";
            case "yarn.io/gpu" -> "gpu";
            default -> sides[0].strip();
          };
      vector.put(resource, sides[1].strip());
    }
    return vector;
  }

  /** Memory with no unit is in MiB. */
  private static long amount(HadoopProperty setting, String resource, String text) {
    boolean bare = !text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1));
    try {
      return Quantities.parse(resource, bare && resource.equals("memory") ? text + "Mi" : text);
    } catch (Refusal refusal) {
      throw setting.refusal(refusal.getMessage());
    }
  }
}
