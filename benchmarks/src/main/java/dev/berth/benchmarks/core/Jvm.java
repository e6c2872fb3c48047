package dev.berth.benchmarks.core;

import java.lang.management.ManagementFactory;

/** Readings of this process. */
public final class Jvm {
  private Jvm() {}

  public static double secondsSince(long startNs) {
    return (System.nanoTime() - startNs) / 1e9;
  }

  /** Keeps one side's garbage from being collected on the other's time. */
  public static void collectGarbage() {
    ManagementFactory.getMemoryMXBean().gc();
  }

  public static double liveHeapMiB() {
    collectGarbage();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (double) (1 << 20);
  }
}
