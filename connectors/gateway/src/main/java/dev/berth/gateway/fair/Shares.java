package dev.berth.gateway.fair;

import java.util.HashMap;
import java.util.Map;

/**
 * Places that callers hold for a while, such as open streams. A caller gets another while it holds
 * fewer than are free, so it can take half of what the others have left. Its first few are granted
 * whatever is free, so no number of greedy callers shuts anyone out.
 */
public final class Shares {
  private final int capacity;
  private final int granted;
  private final Map<String, Integer> held = new HashMap<>();
  private int total;

  public Shares(int capacity, int granted) {
    this.capacity = capacity;
    this.granted = granted;
  }

  public synchronized boolean take(String caller) {
    if (heldBy(caller) >= Math.max(granted, capacity - total)) {
      return false;
    }
    add(caller);
    return true;
  }

  /** Counts a place that cannot be refused. */
  public synchronized void add(String caller) {
    held.merge(caller, 1, Integer::sum);
    total++;
  }

  public synchronized void giveBack(String caller) {
    held.computeIfPresent(caller, (same, count) -> count == 1 ? null : count - 1);
    total--;
  }

  public synchronized int heldBy(String caller) {
    return held.getOrDefault(caller, 0);
  }

  public synchronized int total() {
    return total;
  }
}
