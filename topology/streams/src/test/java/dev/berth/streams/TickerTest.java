package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TickerTest {
  private final Ticker ticker = new Ticker();

  /** The tick is sent at 1000 and back at 1020, by our clock. */
  @ParameterizedTest
  @CsvSource({"1005, 9000", "61020, -51000", "400, 9600"})
  void aWakeIsDueByTheBrokersClock(long appendedMs, long dueMs) {
    ticker.sent(1_000);
    ticker.received(1_000, appendedMs, 1_020);

    assertThat(ticker.dueMs(9_000)).isEqualTo(dueMs);
    assertThat(ticker.dueMs(Long.MAX_VALUE)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void anotherSendersTickNeitherAnswersOursNorMovesTheClock() {
    ticker.sent(1_000);

    assertThat(ticker.received(7, 5, 1_010)).isFalse();
    assertThat(ticker.dueMs(1_000)).isEqualTo(6_000);
    assertThat(ticker.received(1_000, 1_005, 1_020)).isTrue();
    assertThat(ticker.dueMs(2_000)).isEqualTo(2_000);
  }

  @Test
  void aTickBehindALongBacklogStillCounts() {
    ticker.sent(1_000);
    ticker.sent(6_000);
    ticker.sent(11_000);

    assertThat(ticker.received(1_000, 1_005, 12_000)).isTrue();
    assertThat(ticker.dueMs(13_000)).isEqualTo(13_000);
  }
}
