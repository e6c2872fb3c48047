package dev.berth.schemas.spec;

import dev.berth.avro.PastUse;
import java.util.Map;
import java.util.TreeMap;

/** Reads the past use that the status topic gives. */
public final class PastUses {
  private PastUses() {}

  /** The mean at a time after the record's, by resource. */
  public static Map<String, Double> meanAt(PastUse past, long timeMs, long halfLifeMs) {
    double kept = Math.pow(0.5, (double) Math.max(0, timeMs - past.getAtMs()) / halfLifeMs);
    Map<String, Double> mean = new TreeMap<>();
    past.getMean().forEach((resource, before) -> mean.put(resource, before * kept));
    past.getUsed()
        .forEach((resource, used) -> mean.merge(resource, used * (1 - kept), Double::sum));
    return mean;
  }
}
