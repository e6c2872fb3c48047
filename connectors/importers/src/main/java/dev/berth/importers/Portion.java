package dev.berth.importers;

import dev.berth.avro.Quota;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;

/** How much of the cluster a YARN capacity comes to: amounts if there are any, else a fraction. */
record Portion(double fraction, Map<String, Long> amounts) {
  static final Portion ALL = new Portion(1, Map.of());

  /** Rounding down keeps siblings within 100%, once the noise of binary fractions is gone. */
  static Quota percentQuota(double percent) {
    BigDecimal rounded =
        new BigDecimal(percent, new MathContext(12)).setScale(6, RoundingMode.FLOOR);
    return Quota.newBuilder().setPercent(rounded.doubleValue()).build();
  }

  static Quota quota(Capacity capacity) {
    return capacity instanceof Capacity.Absolute absolute
        ? Quota.newBuilder().setAmounts(absolute.amounts()).build()
        : percentQuota(((Capacity.Percent) capacity).percent());
  }

  /** The portion of a child with this capacity, whose weight has been made a percentage. */
  Portion narrow(Capacity capacity) {
    return capacity instanceof Capacity.Absolute absolute
        ? new Portion(1, absolute.amounts())
        : times(((Capacity.Percent) capacity).percent() / 100);
  }

  Portion times(double factor) {
    Map<String, Long> scaled = new LinkedHashMap<>();
    amounts.forEach((resource, amount) -> scaled.put(resource, Math.round(amount * factor)));
    return new Portion(fraction * factor, scaled);
  }

  boolean isAbsolute() {
    return !amounts.isEmpty();
  }

  boolean isNothing() {
    return isAbsolute() ? amounts.values().stream().allMatch(amount -> amount == 0) : fraction == 0;
  }
}
