package dev.berth.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import org.junit.jupiter.api.Test;

class NodeRefusalsTest {
  private final NodeRefusals refusals =
      new NodeRefusals(
          "default",
          Heartbeat.newBuilder().setNode("n").setIncarnation("holder").setSequence(0).build(),
          1);

  private static Rejection conflict(String incarnation) {
    return Rejection.newBuilder()
        .setPool("default")
        .setTimeMs(0)
        .setNode("n")
        .setCode(RejectionCode.CONFLICT)
        .setMessage("incarnation " + incarnation + " is refused")
        .build();
  }

  @Test
  void theRefusalOfARivalIsNotTheHolders() {
    assertThat(refusals.concernsUs(conflict("other"))).isFalse();
    assertThat(refusals.concernsUs(conflict("holder"))).isTrue();
  }
}
