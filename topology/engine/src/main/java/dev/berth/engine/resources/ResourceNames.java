package dev.berth.engine.resources;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives each resource an index, so that amounts are arrays. A rebuilt engine may number counted
 * resources differently, so no decision may depend on their order.
 */
public final class ResourceNames {
  private final List<String> names = new ArrayList<>(List.of("cpu", "memory", "gpu"));
  private final Map<String, Integer> indexes =
      new HashMap<>(Map.of("cpu", Resources.CPU, "memory", Resources.MEMORY, "gpu", Resources.GPU));

  public int indexOf(String name) {
    Integer index = indexes.get(name);
    if (index == null) {
      index = names.size();
      indexes.put(name, index);
      names.add(name);
    }
    return index;
  }

  public String nameOf(int resource) {
    return names.get(resource);
  }

  public Resources read(Map<String, Long> amounts) {
    MutableResources tally = new MutableResources();
    amounts.forEach((name, amount) -> tally.set(indexOf(name), amount));
    return tally;
  }

  /** The amounts that are not zero. */
  public Map<String, Long> write(Resources tally) {
    Map<String, Long> amounts = new TreeMap<>();
    for (int resource = 0; resource < tally.size(); resource++) {
      if (tally.get(resource) != 0) {
        amounts.put(nameOf(resource), tally.get(resource));
      }
    }
    return amounts;
  }

  public Map<String, Long> write(QuotaAmounts bound) {
    Map<String, Long> amounts = new TreeMap<>();
    for (int resource : bound.named()) {
      amounts.put(nameOf(resource), bound.get(resource));
    }
    return amounts;
  }
}
