package dev.berth.schemas.files;

import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.Quantities;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A mapping of resources to quantities, such as <code>{cpu: 2, memory: 4Gi}</code>. */
public final class Amounts {
  /** Any name can be a counted resource, so these slips would wait for a node that has them. */
  private static final Map<String, String> MEANT =
      Map.of(
          "cpu", "cpu", "cpus", "cpu", "memory", "memory", "mem", "memory", "gpu", "gpu", "gpus",
          "gpu");

  private Amounts() {}

  public static Map<String, Long> from(Value mapping) {
    Map<String, Long> amounts = new LinkedHashMap<>();
    mapping
        .members()
        .forEach(
            (resource, amount) -> {
              String meant = MEANT.getOrDefault(resource.toLowerCase(Locale.ROOT), resource);
              if (!meant.equals(resource)) {
                throw amount.refusal("this resource is called \"" + meant + "\"");
              }
              amounts.put(resource, amount.parse(text -> Quantities.parse(resource, text)));
            });
    return amounts;
  }

  static Form<Map<String, Long>> form(Map<String, Long> defaults) {
    return new Form<>(
        Amounts::from,
        (amounts, withDefaults) -> {
          Map<String, Long> sorted = new TreeMap<>(Quantities.ORDER);
          sorted.putAll(defaults);
          sorted.putAll(amounts);
          Map<String, Object> printed = new LinkedHashMap<>();
          sorted.forEach(
              (resource, amount) -> {
                if (withDefaults || !amount.equals(defaults.get(resource))) {
                  String text = Quantities.format(resource, amount);
                  printed.put(resource, Constraint.isNumber(text) ? Long.valueOf(text) : text);
                }
              });
          return printed;
        });
  }
}
