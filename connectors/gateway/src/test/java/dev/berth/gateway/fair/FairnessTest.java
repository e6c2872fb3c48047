package dev.berth.gateway.fair;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairnessTest {
  private static long takeAll(Shares shares, String caller) {
    return IntStream.range(0, 1_000).filter(any -> shares.take(caller)).count();
  }

  @Test
  void eachGreedyCallerGetsHalfOfWhatIsLeftAndNeverLessThanItsGrant() {
    Shares shares = new Shares(64, 4);

    assertThat(IntStream.range(0, 7).mapToObj(caller -> takeAll(shares, "c" + caller)))
        .containsExactly(32L, 16L, 8L, 4L, 4L, 4L, 4L);
    IntStream.range(0, 32).forEach(any -> shares.giveBack("c0"));
    assertThat(takeAll(shares, "c0")).isEqualTo(12);
  }

  @Test
  void aCallerWaitsOnlyBehindItself() throws InterruptedException {
    Turns turns = new Turns(1);
    Turns.workFor("vic");
    Runnable first = Objects.requireNonNull(turns.await(Duration.ZERO));
    assertThat(turns.await(Duration.ZERO)).isNull();

    Turns.workFor("ana");
    assertThat(turns.await(Duration.ZERO)).isNotNull();

    first.run();
    Turns.workFor("vic");
    assertThat(turns.await(Duration.ZERO)).isNotNull();
  }
}
