package dev.berth.schemas.spec;

import dev.berth.avro.Quota;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A quota worked out as far as it can be while the pool's size is unknown: a percentage of the
 * pool, amounts, or a sum of both. Only like is compared with like.
 */
record QuotaShare(@Nullable Double percent, Map<String, Double> amounts) {
  static final QuotaShare POOL = new QuotaShare(100.0, Map.of());
  static final QuotaShare NOTHING = new QuotaShare(null, Map.of());

  /** Percentages that add up to 100 in decimal may pass it slightly in binary. */
  private static final double ROUNDING = 1 + 1e-12;

  static QuotaShare of(@Nullable Quota quota, QuotaShare whole) {
    if (quota == null) {
      return NOTHING;
    }
    Map<String, Double> amounts = new TreeMap<>();
    if (quota.getPercent() == null) {
      quota.getAmounts().forEach((resource, amount) -> amounts.put(resource, (double) amount));
      return new QuotaShare(null, amounts);
    }
    double part = quota.getPercent() / 100;
    whole.amounts.forEach((resource, amount) -> amounts.put(resource, amount * part));
    return new QuotaShare(whole.percent == null ? null : whole.percent * part, amounts);
  }

  QuotaShare orPool() {
    return equals(NOTHING) ? POOL : this;
  }

  QuotaShare plus(QuotaShare other) {
    Map<String, Double> sum = new TreeMap<>(amounts);
    other.amounts.forEach((resource, amount) -> sum.merge(resource, amount, Double::sum));
    if (percent == null || other.percent == null) {
      return new QuotaShare(percent == null ? other.percent : percent, sum);
    }
    return new QuotaShare(percent + other.percent, sum);
  }

  /** In words, where this is sure to be more than {@code limit}; null if nowhere. */
  @Nullable String excessOver(QuotaShare limit) {
    if (percent != null && limit.percent != null && percent > limit.percent * ROUNDING) {
      return text(percent) + "% of the pool against " + text(limit.percent) + "%";
    }
    for (Map.Entry<String, Double> amount : amounts.entrySet()) {
      String resource = amount.getKey();
      Double most = limit.amounts.get(resource);
      if (most != null && amount.getValue() > most * ROUNDING) {
        return "%s %s against %s"
            .formatted(
                Quantities.format(resource, Math.round(amount.getValue())),
                resource,
                Quantities.format(resource, Math.round(most)));
      }
    }
    return null;
  }

  private static String text(double percent) {
    return new BigDecimal(percent, new MathContext(9)).stripTrailingZeros().toPlainString();
  }
}
