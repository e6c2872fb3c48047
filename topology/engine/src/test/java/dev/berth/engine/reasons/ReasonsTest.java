package dev.berth.engine.reasons;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Reason;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;

class ReasonsTest {
  @Test
  void everyReasonHasItsPlaceInTheOrder() {
    assertThat(Reasons.IN_ORDER)
        .containsExactlyInAnyOrderElementsOf(EnumSet.complementOf(EnumSet.of(Reason.UNKNOWN)));
  }
}
