package dev.berth.cli.terminal;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** Times as a person reads them, in the local zone. */
public final class Times {
  private Times() {}

  /** The time of day, after the date unless that is today. */
  public static String clock(long timeMs) {
    ZoneId zone = ZoneId.systemDefault();
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(timeMs), zone);
    boolean today = time.toLocalDate().equals(LocalDate.now(zone));
    return DateTimeFormatter.ofPattern(today ? "HH:mm:ss" : "yyyy-MM-dd HH:mm:ss").format(time);
  }

  /** Such as "14:32:05 (in 10m)". */
  public static String upcoming(long timeMs) {
    return clock(timeMs) + " (in " + roughly(timeMs - System.currentTimeMillis()) + ")";
  }

  public static String age(long timeMs) {
    return roughly(System.currentTimeMillis() - timeMs);
  }

  /** Rounded to one unit. */
  public static String roughly(long durationMs) {
    long seconds = Math.max(0, durationMs + 500) / 1000;
    if (seconds < 120) {
      return seconds + "s";
    }
    long minutes = (seconds + 30) / 60;
    if (minutes < 120) {
      return minutes + "m";
    }
    long hours = (minutes + 30) / 60;
    return hours < 48 ? hours + "h" : (hours + 12) / 24 + "d";
  }
}
