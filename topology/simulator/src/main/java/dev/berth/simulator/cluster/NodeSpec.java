package dev.berth.simulator.cluster;

import dev.berth.schemas.spec.Abilities;
import java.util.List;
import java.util.Map;

/**
 * A simulated machine. Its stopped tasks take {@code stopDelayMs} to exit, which may be never. With
 * handlers it is a worker, and runs no commands.
 */
public record NodeSpec(
    String name,
    Map<String, Long> capacity,
    Map<String, String> labels,
    long stopDelayMs,
    List<String> handlers) {
  /** As a time or a delay. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final List<String> OF_AGENT = List.of(Abilities.COMMAND, Abilities.INPUT);

  public NodeSpec(
      String name, Map<String, Long> capacity, Map<String, String> labels, long stopDelayMs) {
    this(name, capacity, labels, stopDelayMs, List.of());
  }

  List<String> abilities() {
    return handlers.isEmpty() ? OF_AGENT : handlers.stream().map(Abilities::handler).toList();
  }
}
