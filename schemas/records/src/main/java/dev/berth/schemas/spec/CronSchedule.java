package dev.berth.schemas.spec;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.berth.avro.CronSpec;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * When a cron job is due. The fields are matched against local time as if it had no daylight
 * saving, and each match is then given one instant: the end of the gap if the time was skipped, and
 * its first occurrence if it was repeated.
 */
public final class CronSchedule {
  private static final int MAX_CHARS = 512;
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");

  private final ExecutionTime times;
  private final ZoneId zone;

  private CronSchedule(ExecutionTime times, ZoneId zone) {
    this.times = times;
    this.zone = zone;
  }

  public static CronSchedule of(CronSpec spec) {
    return new CronSchedule(times(spec.getSchedule()), zone(spec.getZone()));
  }

  /** The first time due that is later than {@code timeMs}, or Long.MAX_VALUE if there is none. */
  public long nextAfterMs(long timeMs) {
    ZonedDateTime local =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(timeMs), zone)
            .truncatedTo(ChronoUnit.MINUTES)
            .atZone(ZoneOffset.UTC);
    // Only matches within a repeated hour can lie in the past, so this ends soon.
    for (Optional<ZonedDateTime> next = times.nextExecution(local);
        next.isPresent();
        next = times.nextExecution(next.get())) {
      long dueMs = instantOf(next.get().toLocalDateTime()).toEpochMilli();
      if (dueMs > timeMs) {
        return dueMs;
      }
    }
    return Long.MAX_VALUE;
  }

  private Instant instantOf(LocalDateTime local) {
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    return change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
  }

  private static ExecutionTime times(String schedule) {
    Expect.withinLimit("schedule", schedule.length(), MAX_CHARS, "characters");
    // The library numbers Sunday 7, and so would refuse a range that starts with it.
    String fields =
        NICKNAMES.getOrDefault(schedule, schedule).toLowerCase(Locale.ROOT).replace("sun-", "0-");
    try {
      ExecutionTime times = ExecutionTime.forCron(PARSER.parse(fields));
      if (times.nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC)).isPresent()) {
        return times;
      }
    } catch (RuntimeException e) {
      // The library reports bad fields with several kinds of exception.
      throw Expect.invalid(
          "schedule",
          "expected minute, hour, day, month and weekday, like \"30 2 * * *\", found "
              + Text.quote(schedule));
    }
    throw Expect.invalid("schedule", Text.quote(schedule) + " is never due");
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
