package dev.berth.importers;

import dev.berth.avro.Quota;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;

/** How much of the cluster a YARN capacity comes to: amounts if there are any, else a fraction. */
record ClusterShare(double fraction, Map<String, Long> amounts) {
  static final ClusterShare ALL = new ClusterShare(1, Map.of());

  /** Rounding down keeps siblings within 100%, once the noise of binary fractions is gone. */
  static Quota percentQuota(double percent) {
    BigDecimal rounded =
        new BigDecimal(percent, new MathContext(12)).setScale(6, RoundingMode.FLOOR);
    return Quota.newBuilder().setPercent(rounded.doubleValue()).build();
  }

  static Quota quota(YarnCapacity capacity) {
    return capacity instanceof YarnCapacity.Absolute absolute
        ? Quota.newBuilder().setAmounts(absolute.amounts()).build()
        : percentQuota(((YarnCapacity.Percent) capacity).percent());
  }

  /** The portion of a child with this capacity, whose weight has been made a percentage. */
  ClusterShare narrow(YarnCapacity capacity) {
    return capacity instanceof YarnCapacity.Absolute absolute
        ? new ClusterShare(1, absolute.amounts())
        : times(((YarnCapacity.Percent) capacity).percent() / 100);
  }

  ClusterShare times(double factor) {
    Map<String, Long> scaled = new LinkedHashMap<>();
    amounts.forEach((resource, amount) -> scaled.put(resource, Math.round(amount * factor)));
    return new ClusterShare(fraction * factor, scaled);
  }

  boolean isAbsolute() {
    return !amounts.isEmpty();
  }

  boolean isNothing() {
    return isAbsolute() ? amounts.values().stream().allMatch(amount -> amount == 0) : fraction == 0;
  }
}
