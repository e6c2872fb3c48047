package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.berth.avro.CronSpec;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronScheduleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "+5 /12/ * * * | UTC | 2019-03-09T01:00 | 2019-03-09T12:05 2019-03-10T00:05",
        // New York skipped 02:00 to 03:00 on 10 March 2019, and repeated 01:00 on 3 November.
        "30 2 * * * | America/New_York | 2019-03-09T12:00 | 2019-03-10T07:00 2019-03-11T06:30",
        "*/30 * * * * | America/New_York | 2019-03-10T06:45 | 2019-03-10T07:00 2019-03-10T07:30",
        "30 1 * * * | America/New_York | 2019-11-03T00:00 | 2019-11-03T05:30 2019-11-04T06:30",
        "30 1 * * * | America/New_York | 2019-11-03T06:10 | 2019-11-04T06:30",
        "*/30 * * * * | America/New_York | 2019-11-03T05:15 | 2019-11-03T05:30 2019-11-03T06:00 2019-11-03T06:30 2019-11-03T07:00",
        "@hourly | America/New_York | 2019-11-03T04:30 | 2019-11-03T05:00 2019-11-03T06:00 2019-11-03T07:00",
        "*/30 1 * * * | America/New_York | 2019-11-03T05:40 | 2019-11-03T06:00 2019-11-03T06:30 2019-11-04T06:00",
        "0 0-23 * * * | America/New_York | 2019-11-03T04:30 | 2019-11-03T05:00 2019-11-03T07:00",
        "30 */2 * * * | America/New_York | 2019-03-10T05:00 | 2019-03-10T05:30 2019-03-10T08:30",
        "*/60 */24 * * * | UTC | 2026-01-01T00:00 | 2026-01-02T00:00 2026-01-03T00:00",
        "*/90 5 */31 */12 * | UTC | 2026-01-02T00:00 | 2027-01-01T05:00",
        // With a star in either, the day and the weekday must both match.
        "0 0 */2 * fri | UTC | 2026-01-01T00:00 | 2026-01-09T00:00 2026-01-23T00:00",
        "0 0 1-7 * */7 | UTC | 2026-01-01T00:00 | 2026-01-04T00:00 2026-02-01T00:00",
        "0 0 1-31 * fri | UTC | 2026-01-02T00:00 | 2026-01-03T00:00",
        "0 0 * * sat-sun | UTC | 2026-01-01T00:00 | 2026-01-03T00:00 2026-01-04T00:00 2026-01-10T00:00",
        "/20 0 * * * | UTC | 2026-01-01T00:00 | 2026-01-01T00:20 2026-01-01T00:40",
        "50/5 0 * * * | UTC | 2026-01-01T00:00 | 2026-01-01T00:50 2026-01-01T00:55 2026-01-02T00:50",
        "0 0 29 2 * | UTC | 2097-01-01T00:00 | 2104-02-29T00:00",
        "0 0 13 * fri | UTC | 2026-01-10T00:00 | 2026-01-13T00:00 2026-01-16T00:00",
        "0 9 * jan-feb MON-FRI | UTC | 2026-02-27T09:00 | 2027-01-01T09:00",
        "0 0 * * 7 | UTC | 2026-01-01T00:00 | 2026-01-04T00:00 2026-01-11T00:00",
        "0 0 * * 5-7 | UTC | 2026-01-03T00:00 | 2026-01-04T00:00 2026-01-09T00:00",
        "0 0 * * 0-1 | UTC | 2026-01-03T00:00 | 2026-01-04T00:00 2026-01-05T00:00 2026-01-11T00:00",
        "0 0 * * sun-mon | UTC | 2026-01-03T00:00 | 2026-01-04T00:00 2026-01-05T00:00",
        "0 0 * * */2 | UTC | 2026-01-02T00:00 | 2026-01-03T00:00 2026-01-04T00:00 2026-01-06T00:00",
        "0 0 */10 * * | UTC | 2026-01-21T00:00 | 2026-01-31T00:00 2026-02-01T00:00",
        "0 0 1 */5 * | UTC | 2026-01-01T00:00 | 2026-06-01T00:00 2026-11-01T00:00",
        "10-40/20 3 * * * | UTC | 2026-01-01T00:00 | 2026-01-01T03:10 2026-01-01T03:30 2026-01-02T03:10",
        "@monthly | Asia/Kolkata | 2026-01-15T00:00 | 2026-01-31T18:30"
      })
  void isDueAt(String schedule, String zone, String after, String due) {
    CronSchedule cron = of(schedule, zone);
    long timeMs = Instant.parse(after + ":00Z").toEpochMilli();
    for (String next : due.split(" ", -1)) {
      timeMs = cron.nextAfterMs(timeMs);
      assertThat(Instant.ofEpochMilli(timeMs)).isEqualTo(next + ":00Z");
    }
  }

  @Test
  void agreesWithAWalkThroughTheCalendar() {
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      List<Integer> days = some(random, 1, 31);
      List<Integer> months = some(random, 1, 12);
      List<Integer> weekdays = some(random, 0, 6);
      LocalDate start = LocalDate.of(2026, 1, 1).plusDays(random.nextInt(1_000));
      LocalDate due =
          start
              .plusDays(1)
              .datesUntil(start.plusYears(9))
              .filter(date -> months.isEmpty() || months.contains(date.getMonthValue()))
              .filter(
                  date ->
                      (days.isEmpty() && weekdays.isEmpty())
                          || days.contains(date.getDayOfMonth())
                          || weekdays.contains(date.getDayOfWeek().getValue() % 7))
              .findFirst()
              .orElse(null);
      String schedule = "0 0 " + field(days) + " " + field(months) + " " + field(weekdays);
      if (due != null) {
        assertThat(Instant.ofEpochMilli(of(schedule, "UTC").nextAfterMs(midnightMs(start) + 1)))
            .as("%s after %s", schedule, start)
            .isEqualTo(Instant.ofEpochMilli(midnightMs(due)));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "* * * *",
        "* * * * * *",
        "60 * * * *",
        "*/0 * * * *",
        "0 0 30 2 *",
        "0 0 30 2 */2",
        "0 22-2 * * *",
        "0 0 0 * *",
        "0 0 * * 8",
        "0 0 * * mon-fry",
        "1,,2 * * * *",
        "@reboot",
        "a b c d e"
      })
  void refuses(String schedule) {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(() -> CronSchedule.check(CronSpec.newBuilder().setSchedule(schedule).build()))
        .withMessageStartingWith("schedule: ");
  }

  /** Lord Howe moves by half an hour, and Havana at midnight. */
  @ParameterizedTest
  @ValueSource(strings = {"Europe/Paris", "Australia/Lord_Howe", "America/Havana"})
  void agreesWithADaemonThatWakesEachMinute(String zoneName) {
    ZoneId zone = ZoneId.of(zoneName);
    Instant change = Instant.parse("2024-01-01T00:00:00Z");
    for (int changes = 0; changes < 2; changes++) {
      change = zone.getRules().nextTransition(change).getInstant();
      for (String hours : List.of("*/2", "0,2", "*", "0-23")) {
        CronSchedule cron = of("10,40 " + hours + " * * *", zoneName);
        Predicate<LocalDateTime> matches =
            time ->
                time.getMinute() % 30 == 10
                    && switch (hours) {
                      case "*/2" -> time.getHour() % 2 == 0;
                      case "0,2" -> time.getHour() == 0 || time.getHour() == 2;
                      default -> true;
                    };
        Instant now = change.minusSeconds(4 * 3600);
        LocalDateTime latest = LocalDateTime.ofInstant(now, zone);
        Set<String> names = new HashSet<>();
        for (int minute = 0; minute < 8 * 60; minute++) {
          now = now.plusSeconds(60);
          LocalDateTime clock = LocalDateTime.ofInstant(now, zone);
          boolean due = hours.startsWith("*") && matches.test(clock);
          while (latest.isBefore(clock)) {
            latest = latest.plusMinutes(1);
            due |= !hours.startsWith("*") && matches.test(latest);
          }
          long nowMs = now.toEpochMilli();
          assertThat(cron.nextAfterMs(nowMs - 60_000) == nowMs)
              .as("%s at %s", hours, now)
              .isEqualTo(due);
          assertThat(cron.nextAfterMs(nowMs - 1) == nowMs).isEqualTo(due);
          assertThat(names.add(cron.runSuffix(nowMs))).isTrue();
        }
      }
    }
  }

  private static CronSchedule of(String schedule, String zone) {
    return CronSchedule.of(CronSpec.newBuilder().setSchedule(schedule).setZone(zone).build());
  }

  private static List<Integer> some(Random random, int least, int most) {
    return new ArrayList<>(
        random.ints(random.nextInt(3), least, most + 1).distinct().boxed().toList());
  }

  private static String field(List<Integer> values) {
    return values.isEmpty()
        ? "*"
        : values.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  private static long midnightMs(LocalDate date) {
    return date.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
  }
}
