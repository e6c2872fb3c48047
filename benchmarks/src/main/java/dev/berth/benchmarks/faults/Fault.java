package dev.berth.benchmarks.faults;

/** What was done to a part, from when until the cluster was whole again, by the date. */
record Fault(Part.Kind kind, String part, boolean killed, long fromMs, long toMs) {
  boolean overlaps(long startMs, long endMs) {
    return fromMs <= endMs && toMs >= startMs;
  }
}
