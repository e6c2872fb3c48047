package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "90s, 90000, 1m30s", "1h30m, 5400000, 1h30m", "1h 30m, 5400000, 1h30m", "1.5h, 5400000, 1h30m",
    "01:30:00, 5400000, 1h30m", "2d, 172800000, 2d", "1-02:00:00, 93600000, 1d2h", "45, 45000, 45s",
    "0, 0, 0s", "250ms, 250, 250ms", "1m5ms, 60005, 1m5ms", "0.0001, 1, 1ms"
  })
  void readsAndWrites(String text, long durationMs, String written) {
    assertThat(Durations.parseMs(text)).isEqualTo(durationMs);
    assertThat(Durations.format(durationMs)).isEqualTo(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-5s", "30:00", "1h30", "5x", "30m1h", "01:75:00", "1M", "s"})
  void refusesWhatCouldMeanTwoThingsOrNone(String text) {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(() -> Durations.parseMs(text))
        .withMessageContaining("expected a duration like");
  }

  @Test
  void refusesWhatWouldOverflow() {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(() -> Durations.parseMs("99999999999999999999d"))
        .withMessageContaining("1,000 years");
  }
}
