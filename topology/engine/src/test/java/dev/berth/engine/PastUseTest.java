package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.Status;
import dev.berth.schemas.spec.PastUses;
import org.junit.jupiter.api.Test;

class PastUseTest {
  private final Bench bench = new Bench();

  @Test
  void whoIsIdleCostsNoWriteAndIsForgotten() {
    bench.configure("halfLife: 2s");
    bench.join("n1", 4);
    bench.apply("{name: a, resources: {cpu: 4}, command: work}");
    bench.beat("n1", Bench.running(1));
    bench.waitSeconds(2, "n1");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    Status published = bench.status.get("default/past/default/ana");

    bench.waitSeconds(2, "n1");
    assertThat(bench.status.get("default/past/default/ana")).isSameAs(published);
    assertThat(PastUses.meanAt(published.getPast(), bench.nowMs, 2_000))
        .containsEntry("cpu", 1_000.0);

    bench.waitSeconds(34, "n1");
    bench.apply("{name: b, user: bo, command: work}");
    assertThat(bench.status)
        .doesNotContainKey("default/past/default/ana")
        .containsKey("default/past/default/bo");
    assertThat(bench.state.entries.keySet())
        .filteredOn(key -> key.startsWith("past/"))
        .noneMatch(key -> key.contains("ana"));
  }
}
