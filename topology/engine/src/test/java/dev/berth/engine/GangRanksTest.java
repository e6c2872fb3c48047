package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import java.util.List;
import org.junit.jupiter.api.Test;

class GangRanksTest {
  private final Bench bench = new Bench();

  private List<String> ranks() {
    return bench.placements.values().stream()
        .map(Placement::getGang)
        .map(
            told ->
                "%d/%d local %d/%d"
                    .formatted(
                        told.getRank(),
                        told.getWorldSize(),
                        told.getLocalRank(),
                        told.getLocalWorldSize()))
        .toList();
  }

  @Test
  void membersThatStartLaterJoinTheSameWorld() {
    bench.join("n1", 2);
    bench.apply("{name: train, instances: 4, gang: {timeout: 1s, style: soft}, command: work}");
    bench.waitSeconds(2, "n1");
    bench.open();
    bench.join("n2", 2);

    assertThat(ranks())
        .containsExactly("0/4 local 0/2", "1/4 local 1/2", "2/4 local 0/2", "3/4 local 1/2");
  }

  @Test
  void aGangThatGathersAgainLeavesOutWhatHasSucceeded() {
    bench.join("n1", 3);
    bench.apply("{name: train, instances: 3, gang: true, retries: 1, command: work}");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0), Bench.ended(2, Outcome.EXITED, 1));
    bench.beat("n1", Bench.ended(3, Outcome.STOPPED, 0));
    bench.waitSeconds(2, "n1");

    assertThat(ranks()).containsExactly("0/2 local 0/2", "1/2 local 1/2");
  }
}
