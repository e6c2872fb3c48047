package dev.berth.schemas.spec;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Amounts of resources as text, in Kubernetes' notation. Records hold cpu and gpu in thousandths,
 * memory in bytes and anything else in whole units. No step goes through floating point.
 */
public final class Quantities {
  /** The order in which resources are shown: cpu, memory, gpu, then the rest by name. */
  public static final Comparator<String> ORDER =
      Comparator.comparingInt(Quantities::rank).thenComparing(Comparator.naturalOrder());

  private static final String PREFIXES = "kMGTPE";
  private static final int MAX_CHARS = 64;
  private static final BigDecimal TINY = new BigDecimal("1e-99");
  private static final BigDecimal HUGE = new BigDecimal("1e99");
  private static final Pattern QUANTITY =
      Pattern.compile(
          "(?<number>[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,9})?) ?"
              + "(?:(?<fraction>[mun])|(?i:(?:(?<prefix>[kmgtpe])(?<binary>i)?)?(?<bytes>b)?))");

  private Quantities() {}

  /** Reads text like {@code 500m}, {@code 1.5Gi}, {@code 129e6} or {@code 2GB}, rounding up. */
  public static long parse(String resource, String text) {
    Matcher parts = QUANTITY.matcher(text.strip());
    if (text.length() > MAX_CHARS
        || !parts.matches()
        || (inThousandths(resource) && parts.group("bytes") != null)) {
      throw Refusal.invalid(
          "expected a quantity like " + examples(resource) + ", found " + Text.quote(text));
    }
    BigDecimal number = new BigDecimal(parts.group("number"));
    if (number.signum() < 0) {
      throw Refusal.invalid("expected 0 or more, found " + Text.quote(text));
    }
    if (resource.equals("memory") && parts.group("fraction") != null) {
      throw Refusal.invalid(
          "%1$s counts fractions of a byte; write %2$sMi or %2$sM for megabytes"
              .formatted(Text.quote(text), parts.group("number")));
    }
    // Bounding the number first keeps an exponent of nine digits from ever being written out.
    BigDecimal bounded = number.signum() == 0 ? BigDecimal.ZERO : number.max(TINY).min(HUGE);
    BigDecimal exact =
        bounded.multiply(unit(parts)).movePointRight(inThousandths(resource) ? 3 : 0);
    BigDecimal rounded = exact.setScale(0, RoundingMode.CEILING);
    if (isCounted(resource) && rounded.compareTo(exact) != 0) {
      throw Refusal.invalid("expected a whole number, found " + Text.quote(text));
    }
    if (rounded.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw Refusal.limit(Text.quote(text) + " overflows a 64-bit quantity");
    }
    if (isTooLittleMemory(resource, rounded.longValueExact())
        && parts.group("prefix") == null
        && parts.group("bytes") == null) {
      throw Refusal.invalid(
          "%1$s has no unit, so it counts bytes; write %2$sMi or %2$sGi"
              .formatted(Text.quote(text), parts.group("number")));
    }
    return rounded.longValueExact();
  }

  static boolean isTooLittleMemory(String resource, long amount) {
    return amount > 0 && amount < Limits.LEAST_MEMORY && resource.equals("memory");
  }

  /** Exact text that {@link #parse} reads back: {@code 750m}, {@code 2.5}, {@code 64Gi}. */
  public static String format(String resource, long amount) {
    if (inThousandths(resource)) {
      return amount > 0 && amount < 1000 ? amount + "m" : plain(BigDecimal.valueOf(amount, 3));
    }
    if (!resource.equals("memory") || amount == 0) {
      return Long.toString(amount);
    }
    String binary = inLargestUnit(amount, 1024);
    String decimal = inLargestUnit(amount, 1000);
    return binary.length() <= decimal.length() ? binary : decimal;
  }

  /** For reading only: like {@link #format}, but odd amounts of memory get two decimals. */
  public static String brief(String resource, long amount) {
    String exact = format(resource, amount);
    if (!resource.equals("memory") || exact.length() <= 6 || amount < 0) {
      return exact;
    }
    int power = (63 - Long.numberOfLeadingZeros(amount)) / 10;
    BigDecimal unit = BigDecimal.valueOf(1L << (10 * power));
    return plain(BigDecimal.valueOf(amount).divide(unit, 2, RoundingMode.HALF_UP))
        + suffix(power, 1024);
  }

  /** Such as {@code 2 cpu, 64Gi memory, 4 gpu}. */
  public static String describe(Map<String, Long> amounts) {
    if (amounts.isEmpty()) {
      return "nothing";
    }
    return amounts.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(ORDER))
        .map(entry -> brief(entry.getKey(), entry.getValue()) + " " + entry.getKey())
        .collect(Collectors.joining(", "));
  }

  private static BigDecimal unit(Matcher parts) {
    String fraction = parts.group("fraction");
    if (fraction != null) {
      return BigDecimal.ONE.movePointLeft(3 * ("mun".indexOf(fraction) + 1));
    }
    String prefix = parts.group("prefix");
    int power = prefix == null ? 0 : "kmgtpe".indexOf(prefix.toLowerCase(Locale.ROOT)) + 1;
    return BigDecimal.valueOf(parts.group("binary") == null ? 1000 : 1024).pow(power);
  }

  private static String inLargestUnit(long amount, int base) {
    long count = amount;
    int power = 0;
    while (count % base == 0) {
      count /= base;
      power++;
    }
    return count + (power == 0 && isTooLittleMemory("memory", amount) ? "B" : suffix(power, base));
  }

  private static String suffix(int power, int base) {
    if (power == 0) {
      return "";
    }
    String prefix = PREFIXES.substring(power - 1, power);
    return base == 1000 ? prefix : prefix.toUpperCase(Locale.ROOT) + "i";
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  private static boolean inThousandths(String resource) {
    return resource.equals("cpu") || resource.equals("gpu");
  }

  private static boolean isCounted(String resource) {
    return !inThousandths(resource) && !resource.equals("memory");
  }

  private static String examples(String resource) {
    return inThousandths(resource) ? "2 or 500m" : isCounted(resource) ? "2" : "512Mi or 2G";
  }

  private static int rank(String resource) {
    return isCounted(resource) ? 3 : List.of("cpu", "memory", "gpu").indexOf(resource);
  }
}
