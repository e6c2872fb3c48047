package dev.berth.gateway.view;

import dev.berth.avro.PoolStatus;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A pool's use over the last hour: the last value in each five seconds that had a change. */
public final class UsageHistory {
  private static final long STEP_MS = 5_000;
  private static final long SPAN_MS = 3_600_000;

  public record Sample(long timeMs, Map<String, Long> used, Map<String, Long> capacity) {}

  private final TreeMap<Long, Sample> byStep = new TreeMap<>();

  synchronized void add(long timeMs, PoolStatus summary) {
    byStep.put(timeMs / STEP_MS, new Sample(timeMs, summary.getUsed(), summary.getCapacity()));
    // The last sample before the hour says how the hour began.
    Long opening = byStep.floorKey((timeMs - SPAN_MS) / STEP_MS);
    if (opening != null) {
      byStep.headMap(opening).clear();
    }
  }

  public synchronized List<Sample> samples() {
    return List.copyOf(byStep.values());
  }
}
