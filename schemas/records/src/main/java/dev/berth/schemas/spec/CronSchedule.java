package dev.berth.schemas.spec;

import dev.berth.avro.CronSpec;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When a cron job is due, by the rules of Vixie's cron and cronie. Two of those go by whether a
 * field begins with a star, which libraries forget once they have parsed it.
 */
public final class CronSchedule {
  private static final int MAX_CHARS = 512;

  /** The longest wait is for 29 February on a given weekday. */
  private static final int MAX_WAIT_YEARS = 41;

  private static final DateTimeFormatter SUFFIX =
      DateTimeFormatter.ofPattern("-yyyyMMdd-HHmm", Locale.ROOT);
  private static final DateTimeFormatter REPEATED_SUFFIX =
      DateTimeFormatter.ofPattern("-yyyyMMdd_HHmm", Locale.ROOT);
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");

  private final long minutes;
  private final long hours;
  private final long days;
  private final long months;
  private final long weekdays;
  private final ZoneId zone;

  /** Otherwise it is enough that the day or the weekday matches. */
  private final boolean needsBothDays;

  /** Such a time comes once a day whatever daylight saving does. Any other follows the clock. */
  private final boolean isFixedTime;

  private CronSchedule(String[] fields, String zone) {
    this.minutes = CronField.MINUTE.parse(fields[0]);
    this.hours = CronField.HOUR.parse(fields[1]);
    this.days = CronField.DAY.parse(fields[2]);
    this.months = CronField.MONTH.parse(fields[3]);
    this.weekdays = CronField.WEEKDAY.parse(fields[4]);
    this.zone = zone(zone);
    this.isFixedTime = !fields[0].startsWith("*") && !fields[1].startsWith("*");
    this.needsBothDays = fields[2].startsWith("*") || fields[4].startsWith("*");
  }

  public static CronSchedule of(CronSpec spec) {
    Expect.withinLimit("schedule", spec.getSchedule().length(), MAX_CHARS, "characters");
    String schedule = spec.getSchedule().strip().toLowerCase(Locale.ROOT);
    String[] fields = NICKNAMES.getOrDefault(schedule, schedule).split("\\s+", -1);
    if (fields.length != CronField.values().length) {
      throw Expect.invalid(
          "schedule",
          "expected minute, hour, day, month and weekday, like \"30 2 * * *\", found "
              + Text.quote(spec.getSchedule()));
    }
    return new CronSchedule(fields, spec.getZone());
  }

  /** Also refuses a day that no month has, which {@link #of} takes because one may be stored. */
  static void check(CronSpec spec) {
    if (of(spec).nextAfterMs(0) == Long.MAX_VALUE) {
      throw Expect.invalid("schedule", Text.quote(spec.getSchedule()) + " is never due");
    }
  }

  /** The first time due that is later than {@code timeMs}, or Long.MAX_VALUE if there is none. */
  public long nextAfterMs(long timeMs) {
    Instant from = Instant.ofEpochMilli(timeMs + 1);
    int lastYear = from.atZone(zone).getYear() + MAX_WAIT_YEARS;
    ZoneOffsetTransition began = zone.getRules().previousTransition(from.plusNanos(1));
    // Each round searches one stretch of time in which the offset stays the same.
    while (true) {
      ZoneOffset offset = zone.getRules().getOffset(from);
      LocalDateTime start = LocalDateTime.ofInstant(from, offset);
      if (isFixedTime && began != null) {
        // Times that were skipped are due as the stretch begins, and repeated ones have been due.
        boolean atBeginning = from.equals(began.getInstant());
        start =
            atBeginning || start.isBefore(began.getDateTimeBefore())
                ? began.getDateTimeBefore()
                : start;
      }
      LocalDateTime match = firstMatch(start, lastYear);
      if (match == null) {
        return Long.MAX_VALUE;
      }
      began = zone.getRules().nextTransition(from);
      if (began == null || match.toInstant(offset).isBefore(began.getInstant())) {
        return Math.max(match.toInstant(offset).toEpochMilli(), from.toEpochMilli());
      }
      from = began.getInstant();
    }
  }

  /** What a run has after its job's name: its local time, marked if that comes a second time. */
  public String runSuffix(long dueMs) {
    ZonedDateTime due = Instant.ofEpochMilli(dueMs).atZone(zone);
    return (due.equals(due.withEarlierOffsetAtOverlap()) ? SUFFIX : REPEATED_SUFFIX).format(due);
  }

  private @Nullable LocalDateTime firstMatch(LocalDateTime start, int lastYear) {
    LocalDateTime time = start.minusNanos(1).truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    while (time.getYear() <= lastYear) {
      if (!has(months, time.getMonthValue())) {
        time = time.toLocalDate().withDayOfMonth(1).plusMonths(1).atStartOfDay();
      } else if (!isDueOn(time.toLocalDate())) {
        time = time.toLocalDate().plusDays(1).atStartOfDay();
      } else if (!has(hours, time.getHour())) {
        time = time.withMinute(0).plusHours(1);
      } else if (!has(minutes, time.getMinute())) {
        time = time.plusMinutes(1);
      } else {
        return time;
      }
    }
    return null;
  }

  private boolean isDueOn(LocalDate date) {
    boolean day = has(days, date.getDayOfMonth());
    boolean weekday = has(weekdays, date.getDayOfWeek().getValue() % 7);
    return needsBothDays ? day && weekday : day || weekday;
  }

  private static boolean has(long values, int value) {
    return (values & (1L << value)) != 0;
  }

  private static ZoneId zone(String zone) {
    try {
      return ZoneId.of(zone);
    } catch (DateTimeException e) {
      throw Expect.invalid(
          "zone", "expected a time zone like UTC or Europe/Paris, found " + Text.quote(zone));
    }
  }
}
