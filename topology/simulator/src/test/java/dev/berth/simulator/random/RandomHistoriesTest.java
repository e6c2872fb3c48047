package dev.berth.simulator.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Event;
import dev.berth.avro.JobChange;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulationFault;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import dev.berth.simulator.scenario.ScenarioFailure;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The property tests: fixed seeds of each profile, held to every invariant by the checker. */
class RandomHistoriesTest {
  private static final int HISTORIES = 200;

  /** The second column is what the histories must come across for their passing to mean much. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "QUEUES,  PREEMPTED USER_LIMIT QUEUE_MAX JOB_LIMIT UNSATISFIABLE RESERVED QUEUE_CLOSED",
    "UPDATES, UPDATED DONE PAUSED ROLLED_BACK ABORTED DRAINED KILLED",
    "GANGS,   GANG_BROKEN FELL_BACK GANG_TIMEOUT RESERVED PREEMPTED",
    "FAULTS,  LOST DISCONNECTED BACKOFF TIME_LIMIT NOT_STARTED",
    "CROWDS,  RESERVED QUEUE_MAX UPDATED DRAINED",
    "SERVICES, UPDATED DONE ROLLED_BACK DRAINED CONFLICT PREEMPTED",
    "PIPELINES, RUN_ENDED DEPENDENCY DEPENDENCY_FAILED RETRIED HELD TIME_LIMIT",
    "SHARES, PREEMPTED USER_LIMIT TIME_LIMIT LIMIT FORBIDDEN",
    "MIXED,   DEPENDENCY DEPENDENCY_FAILED HELD RETRIED RUN_SKIPPED",
  })
  void noHistoryBreaksARule(Profile profile, String mustOccur) {
    Set<String> occurred = ConcurrentHashMap.newKeySet();
    Observer census =
        (command, timeMs, decisions) ->
            decisions.events().forEach(event -> occurred.add(String.valueOf(kind(event))));
    Runner runner = new Runner().observedBy(cluster -> census);

    assertThat(
            Search.run(runner, 1, HISTORIES, seed -> profile, done -> {}).map(Search.Finding::text))
        .isEmpty();
    assertThat(occurred).containsAll(List.of(mustOccur.split(" ")));
  }

  private static Enum<?> kind(Event event) {
    if (event.getStopping() != null) {
      return event.getStopping().getCause();
    } else if (event.getAttemptEnded() != null) {
      return event.getAttemptEnded().getOutcome();
    } else if (event.getWaiting() != null) {
      return event.getWaiting().getReason();
    } else if (event.getRejected() != null) {
      return event.getRejected().getCode();
    } else if (event.getUpdate() != null) {
      return event.getUpdate().getState();
    }
    return event.getChanged() == null ? null : event.getChanged().getChange();
  }

  @Test
  void aFailureIsShrunkToAFileThatFailsTheSameWay() {
    Observer forbidsKills =
        (command, timeMs, decisions) -> {
          if (decisions.events().stream().anyMatch(event -> kind(event) == JobChange.KILLED)) {
            throw new SimulationFault("planted", "an instance was killed");
          }
        };
    Runner runner = new Runner().observedBy(cluster -> forbidsKills);

    Search.Finding finding = Search.run(runner, 1, 100, Profile::ofSeed, done -> {}).orElseThrow();

    assertThat(finding.history().steps())
        .as(finding.text())
        .hasSizeLessThan(5)
        .anyMatch(step -> step.startsWith("kill:"));
    Scenario printed = Scenario.read(new Source("printed.yaml", finding.text()));
    assertThatThrownBy(() -> runner.run(printed))
        .isInstanceOf(ScenarioFailure.class)
        .hasMessageEndingWith("planted: an instance was killed");
  }
}
