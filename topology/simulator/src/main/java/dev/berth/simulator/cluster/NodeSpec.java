package dev.berth.simulator.cluster;

import java.util.Map;

/** A simulated machine. Its stopped tasks take {@code stopDelayMs} to exit, which may be never. */
public record NodeSpec(
    String name, Map<String, Long> capacity, Map<String, String> labels, long stopDelayMs) {
  /** As a time or a delay. */
  public static final long NEVER = Long.MAX_VALUE;
}
