package dev.berth.agent.driver;

/**
 * What a task had used at {@code atMs}.
 *
 * @param overLimit it holds more memory than it may, and nothing has stopped it
 * @param killed the kernel has killed one of its processes at its memory limit
 */
public record TaskUse(
    long atMs, long cpuMs, long memory, long peakMemory, boolean overLimit, boolean killed) {}
