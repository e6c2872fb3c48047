package dev.berth.engine.state;

import dev.berth.engine.resources.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The two ways in which a node's free room becomes lopsided. A resource is stranded when less than
 * half of the other is left to go with it, by the node's own ratio of memory to CPU.
 */
enum Stranding {
  CPU,
  MEMORY;

  /** Keeps rounding from making work differ from its own average. */
  private static final double MARGIN = 1.01;

  /** Negative if these amounts, as free room, strand the resource. It is linear in them. */
  double slack(Resources amounts, double ratio) {
    double memory = (double) amounts.get(Resources.MEMORY);
    double cpu = ratio * (double) amounts.get(Resources.CPU);
    return this == CPU ? 2 * memory - cpu : 2 * cpu - memory;
  }

  /** Memory for each CPU, as a multiple of the ratio. */
  static double heaviness(Resources amounts, double ratio) {
    return (double) amounts.get(Resources.MEMORY) / (ratio * (double) amounts.get(Resources.CPU));
  }

  /**
   * What a request must take care not to strand, or null. Spreading it is worthwhile only if other
   * work will fill the gaps, so a pool of one kind of task is packed tight, unless that kind is
   * very heavy. Memory that the pool hardly uses needs no care.
   */
  static @Nullable Stranding riskOf(Resources request, Resources inUse, double ratio) {
    double own = heaviness(request, ratio);
    double usual = heaviness(inUse, ratio);
    if (own >= 2 || own > MARGIN * usual) {
      return CPU;
    }
    return usual >= 0.5 && MARGIN * own < usual ? MEMORY : null;
  }
}
