package dev.berth.simulator.cluster;

import dev.berth.schemas.spec.Abilities;
import java.util.List;
import java.util.Map;

/**
 * A simulated machine. Its stopped tasks take {@code stopDelayMs} to exit, which may be never. With
 * handlers among its abilities it is a worker.
 */
public record NodeSpec(
    String name,
    Map<String, Long> capacity,
    Map<String, String> labels,
    long stopDelayMs,
    List<String> abilities) {
  /** As a time or a delay. */
  public static final long NEVER = Long.MAX_VALUE;

  /** An agent that can run any command. */
  public NodeSpec(
      String name, Map<String, Long> capacity, Map<String, String> labels, long stopDelayMs) {
    this(name, capacity, labels, stopDelayMs, Abilities.OF_COMMANDS);
  }
}
