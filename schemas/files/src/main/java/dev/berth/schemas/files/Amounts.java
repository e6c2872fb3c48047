package dev.berth.schemas.files;

import dev.berth.schemas.spec.Quantities;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Reads a mapping of resources to quantities, such as <code>{cpu: 2, memory: 4Gi}</code>. */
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
}
