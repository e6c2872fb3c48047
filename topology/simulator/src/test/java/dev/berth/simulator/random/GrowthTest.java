package dev.berth.simulator.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobStatus;
import dev.berth.avro.UpdateState;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.SimulatedCluster;
import dev.berth.simulator.scenario.Notation;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Growing a job ends in the same counts as submitting it at that size, whether it fits or not. */
class GrowthTest {
  @Test
  void growingEndsAsASubmissionWould() {
    int shortOfRoom = 0;
    for (long seed = 1; seed <= 150; seed++) {
      Dice dice = new Dice(seed);
      RandomPool pool = new RandomPool(dice, Profile.UPDATES);
      List<Object> nodes = new ArrayList<>();
      for (int node = dice.between(1, 4); node > 0; node--) {
        nodes.add(pool.node("n" + node));
      }
      String start = "check: true\nnodes: " + Notation.of(nodes) + "\nsteps:\n";
      String job =
          "{name: web, type: service, command: serve, resources: {cpu: %s, memory: %s}, instances: "
              .formatted(dice.word("500m 1 2 3"), dice.word("1Gi 3Gi"));
      int from = dice.between(0, 5);
      int to = from + dice.between(1, 8);
      String growth =
          dice.chance(50)
              ? "update: " + job + to + "}"
              : "scale: {job: web, instances: " + to + "}";
      String meanwhile = dice.pick(List.of("wait: 1s", "wait: 1m", "restart: scheduler"));

      JobStatus submitted = end(start, "submit: " + job + to + "}");
      JobStatus grown = end(start, "submit: " + job + from + "}", meanwhile, growth, meanwhile);

      assertThat(counts(grown)).as("seed %d", seed).isEqualTo(counts(submitted));
      assertThat(grown.getUpdate().getState()).as("seed %d", seed).isEqualTo(UpdateState.DONE);
      shortOfRoom += grown.getWaiting() > 0 && grown.getRunning() > 0 ? 1 : 0;
    }
    assertThat(shortOfRoom).isGreaterThan(20);
  }

  private static List<Number> counts(JobStatus job) {
    return List.of(job.getRunning(), job.getWaiting(), job.getStarts(), job.getStops());
  }

  private static JobStatus end(String start, String... steps) {
    String text = start + "  - " + String.join("\n  - ", steps) + "\n  - calm: 5m\n";
    AtomicReference<SimulatedCluster> used = new AtomicReference<>();
    new Runner()
        .observedBy(
            cluster -> {
              used.set(cluster);
              return (command, timeMs, decisions) -> {};
            })
        .run(Scenario.read(new Source("growth.yaml", text)));
    return used.get().engine().job("web");
  }
}
