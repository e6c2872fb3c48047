package dev.berth.cli.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MomentTest {
  private final Moment moment =
      new Moment(Clock.fixed(Instant.parse("2026-03-10T12:00:00Z"), ZoneId.of("Europe/Berlin")));

  @ParameterizedTest
  @CsvSource({
    "7d, 2026-03-03T12:00:00Z",
    "2026-03-01, 2026-02-28T23:00:00Z",
    "2026-03-01 08:00, 2026-03-01T07:00:00Z",
    "2026-03-01T08:00:00Z, 2026-03-01T08:00:00Z",
    "2026-03-01T08:00-05:00, 2026-03-01T13:00:00Z"
  })
  void readsDurationsAndDates(String text, Instant expected) {
    assertThat(Instant.ofEpochMilli(moment.convert(text))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"last week", "2026-02-30", ""})
  void saysWhatItExpects(String text) {
    assertThatThrownBy(() -> moment.convert(text)).hasMessageContaining("like 7d");
  }
}
