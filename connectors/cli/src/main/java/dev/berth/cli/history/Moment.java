package dev.berth.cli.history;

import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads a point in time: a duration before now, or a date or time, local unless it has an offset.
 */
final class Moment implements ITypeConverter<Long> {
  private final Clock clock;

  Moment() {
    this(Clock.system(ZoneId.systemDefault()));
  }

  Moment(Clock clock) {
    this.clock = clock;
  }

  @Override
  public Long convert(String text) {
    try {
      if (!text.matches("\\d{4}-.*")) {
        return clock.millis() - Durations.parseMs(text);
      }
      String time = text.replace(' ', 'T');
      if (time.matches(".*T.*[Z+-].*")) {
        return OffsetDateTime.parse(time).toInstant().toEpochMilli();
      }
      LocalDateTime local = LocalDateTime.parse(time.contains("T") ? time : time + "T00:00");
      return local.atZone(clock.getZone()).toInstant().toEpochMilli();
    } catch (Refusal | DateTimeException e) {
      throw new TypeConversionException(
          "expected a time like 7d, 2026-03-01 or 2026-03-01T08:00, found " + Text.quote(text));
    }
  }
}
