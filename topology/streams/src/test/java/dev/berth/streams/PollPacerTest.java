package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PollPacerTest {
  private static final Duration POLL = Duration.ofMillis(100);

  private final PollPacer pacer = new PollPacer(InstantSource.fixed(Instant.ofEpochMilli(1_000)));

  @Test
  void aPollEndsWhenTheFirstPartitionOfItsThreadIsDue() {
    pacer.heed(() -> Long.MAX_VALUE);
    assertThat(pacer.shorten(POLL)).isEqualTo(POLL);

    Runnable undo = pacer.heed(() -> 1_030);
    assertThat(pacer.shorten(POLL)).hasMillis(30);
    assertThat(CompletableFuture.supplyAsync(() -> pacer.shorten(POLL)).join()).isEqualTo(POLL);

    undo.run();
    assertThat(pacer.shorten(POLL)).isEqualTo(POLL);
  }

  @Test
  void overdueWorkNeverMakesAThreadSpin() {
    pacer.heed(() -> 0);

    assertThat(pacer.shorten(POLL)).hasMillis(1);
    assertThat(pacer.shorten(Duration.ZERO)).isZero();
  }
}
