package dev.berth.agent.attempts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.HealthCheck;
import org.junit.jupiter.api.Test;

class HealthScheduleTest {
  @Test
  void failuresCountOnlyInARowAfterTheGraceAndOncePerInterval() {
    HealthSchedule watch =
        new HealthSchedule(new HealthCheck(null, null, ":", 5_000L, 30_000L), 0, false);
    for (long nowMs = 0; nowMs < 40_000; nowMs = watch.dueMs()) {
      watch.finish(false, nowMs);
      assertThat(watch.hasFailed()).isFalse();
      assertThat(watch.dueMs() - nowMs).isBetween(50L, 1_000L);
    }
    watch.finish(true, 40_000);
    assertThat(watch.dueMs()).isEqualTo(45_000);
    watch.finish(false, 45_000);
    watch.finish(false, 50_000);
    assertThat(watch.hasFailed()).isFalse();
    watch.finish(false, 55_000);
    assertThat(watch.hasFailed()).isTrue();
  }
}
