package dev.berth.simulator.check;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Invariants 9 and 10 can fail: a sound run breaks them once the checker is told of other specs.
 */
class TurnAndLimitRulesTest {
  @Test
  void catchesStarvation() {
    String streamAhead =
        """
        pool: {reserveAfter: 0s, preemptAfter: never}
        nodes: [{name: n1, cpu: 2}]
        steps:
          - submit: {name: first, timeLimit: 20s, command: sleep 7}
          - submit: {name: wide, resources: {cpu: 2}, command: work}
          - submit: {name: stream, priority: 1, instances: 99, timeLimit: 20s, command: sleep 19}
          - wait: 10m
        """;

    assertBreaks(Rule.STARVATION, streamAhead, job -> job.setPriority(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"drain: n1", "restart: {job: web, instances: [0]}"})
  void catchesAStopWhileAnotherInstanceIsDown(String step) {
    String twoMayBeDown =
        """
        nodes: [{name: n1, cpu: 1}, {name: n2, cpu: 3}]
        steps:
          - submit: {name: web, type: service, instances: 2, maxUnavailable: 2, command: serve}
          - unhealthy: {job: web, instances: [1]}
          - %s
        """
            .formatted(step);

    assertBreaks(Rule.DISRUPTION, twoMayBeDown, job -> job.setMaxUnavailable(1));
  }

  private static void assertBreaks(Rule rule, String text, Consumer<JobSpec> doctor) {
    Scenario scenario = Scenario.read(new Source("sound.yaml", text));
    assertThatCode(() -> new Runner().checking(true).run(scenario)).doesNotThrowAnyException();

    Runner misled = new Runner().observedBy(cluster -> misled(new Checker(cluster), doctor));
    assertThatThrownBy(() -> misled.run(scenario)).hasMessageContaining(rule.title());
  }

  private static Observer misled(Checker checker, Consumer<JobSpec> doctor) {
    return (command, timeMs, decisions) -> {
      Command told = command == null ? null : Command.newBuilder(command).build();
      if (told != null && told.getSubmit() != null) {
        doctor.accept(told.getSubmit().getJob());
      }
      checker.decided(told, timeMs, decisions);
    };
  }
}
