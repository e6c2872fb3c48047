package dev.berth.schemas.spec;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as text: {@code 90s}, {@code 1h30m}, {@code 01:30:00}, or a number of seconds. */
public final class Durations {
  private static final String[] UNITS = {"d", "h", "m", "s", "ms"};
  private static final long[] UNIT_MS = {86_400_000, 3_600_000, 60_000, 1_000, 1};
  private static final int MAX_CHARS = 64;
  private static final String NUMBER = "(\\d+(?:\\.\\d+)?)";

  /** In both patterns, group n counts the nth unit. */
  private static final Pattern WITH_UNITS =
      Pattern.compile("(?:#d ?)?(?:#h ?)?(?:#m ?)?(?:#s ?)?(?:#ms)?".replace("#", NUMBER));

  private static final Pattern CLOCK = Pattern.compile("(?:(\\d+)-)?(\\d+):([0-5]\\d):([0-5]\\d)");
  private static final Pattern SECONDS = Pattern.compile(NUMBER);

  private Durations() {}

  /** Rounds up to a millisecond. */
  public static long parseMs(String text) {
    String duration = text.strip();
    if (!duration.isEmpty() && duration.length() <= MAX_CHARS) {
      Pattern form = duration.contains(":") ? CLOCK : WITH_UNITS;
      Matcher parts = form.matcher(SECONDS.matcher(duration).matches() ? duration + "s" : duration);
      if (parts.matches()) {
        return totalMs(parts);
      }
    }
    throw Refusal.invalid(
        "expected a duration like 90s, 1h30m, 2d or 01:30:00, found " + Text.quote(text));
  }

  /** Exact text that {@link #parseMs} reads back, such as {@code 1h30m}. */
  public static String format(long durationMs) {
    if (durationMs == 0) {
      return "0s";
    }
    StringBuilder text = new StringBuilder(durationMs < 0 ? "-" : "");
    long restMs = durationMs;
    for (int unit = 0; unit < UNITS.length; unit++) {
      long count = restMs / UNIT_MS[unit];
      restMs %= UNIT_MS[unit];
      if (count != 0) {
        text.append(Math.abs(count)).append(UNITS[unit]);
      }
    }
    return text.toString();
  }

  static Refusal tooLong() {
    return Refusal.limit("the limit of a duration is 1,000 years");
  }

  private static long totalMs(Matcher parts) {
    BigDecimal totalMs = BigDecimal.ZERO;
    for (int unit = 0; unit < parts.groupCount(); unit++) {
      String count = parts.group(unit + 1);
      if (count != null) {
        totalMs = totalMs.add(new BigDecimal(count).multiply(BigDecimal.valueOf(UNIT_MS[unit])));
      }
    }
    if (totalMs.compareTo(BigDecimal.valueOf(Limits.DURATION_MS)) > 0) {
      throw tooLong();
    }
    return totalMs.setScale(0, RoundingMode.CEILING).longValueExact();
  }
}
