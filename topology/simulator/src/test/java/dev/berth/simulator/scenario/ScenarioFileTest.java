package dev.berth.simulator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the runner makes of a file: its mistakes, its expectations and its simulated world. */
class ScenarioFileTest {
  private static final String BEFORE =
      """
      nodes: [{name: n1, cpu: 2, memory: 4Gi}]
      steps:
        - submit: {name: a, user: ana, instances: 3, resources: {memory: 1Gi}, command: work}
        - submit: {name: bad, command: work, retrys: 1}
      """;

  private static List<String> run(String text) {
    List<String> lines = new ArrayList<>();
    new Runner().narrating(lines::add).run(Scenario.read(new Source("s.yaml", text)));
    return lines;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jobs: {a: {running: 3}}              | jobs.a.running: expected 3, found 2
          jobs: {a: {reason: null}}            | jobs.a.reason: expected none, found no-room
          jobs: {a: {update: done}}            | jobs.a.update: expected done, found none
          jobs: {a: {nodes: {0: n1}}}          | jobs.a.nodes: expected {0: n1}, found {0: n1, 1: n1}
          jobs: {a: {commands: {}}}            | jobs.a.commands: expected {}, found {0: work, 1: work}
          jobs: {a: {failedIds: [1]}}          | jobs.a.failedIds: expected [1], found []
          jobs: {b: {running: 0}}              | jobs.b: expected {running: 0}, found none
          jobs: {a: null}                      | jobs.a: expected none, found one
          queues: {default: {used: {gpu: 1}}}  | queues.default.used: expected {gpu: 1}, found {gpu: 0}
          queues: {default: {used: {}}}        | queues.default.used: expected {}, found {cpu: 2, memory: 2Gi}
          queues: {default: {activeUsers: []}} | queues.default.activeUsers: expected [], found [ana]
          nodes: {n1: {state: lost}}           | nodes.n1.state: expected lost, found ready
          nodes: {n1: {tasks: 0}}              | nodes.n1.tasks: expected 0, found 2
          rejections: []                       | rejections: expected [], found [{job: bad, code: invalid, final: true}]
          rejections: [{final: false}]         | rejections: expected [{final: false}], found [{job: bad, code: invalid, final: true}]
          """)
  void anExpectationThatFailsShowsTheLineAndBothValues(String expectation, String finding) {
    assertThatThrownBy(() -> run(BEFORE + "  - expect: {" + expectation + "}"))
        .isInstanceOf(ScenarioFailure.class)
        .hasMessage("s.yaml:5: " + finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          expect: {jobs: {a: {runing: 1}}}         | the nearest known key is "running"
          expect: {nodes: {n1: {task: 1}}}         | the nearest known key is "tasks"
          expect: {rejections: [{cod: invalid}]}   | the nearest known key is "code"
          sumbit: {command: work}                  | the nearest known key is "submit"
          {wait: 1s, cancel: a}                    | found wait and cancel
          {cancel: a, only: [1]}                   | unknown key "only"
          wait: soon                               | expected a duration
          restart: a                               | expected `scheduler`
          silence: n2                              | no node "n2" has joined
          join: {name: m, count: 0}                | expected 1 to 100000 nodes
          join: {name: m, gpu: 0.5}                | gpu
          disturb: {node: n1, reports: late, for: 1m} | the key "by" needs a value
          calm: 1s                                 | expected at least 5m
          """)
  void aMistakeInTheFileIsRefusedWithItsLine(String step, String cause) {
    assertThatThrownBy(() -> run(BEFORE + "  - " + step))
        .isInstanceOf(Refusal.class)
        .hasMessageStartingWith("s.yaml:5: ")
        .hasMessageContaining(cause);
  }

  @Test
  void rejectionsAreCountedFromTheLastExpectThatNamedThem() {
    assertThatThrownBy(
            () ->
                run(
                    BEFORE
                        + """
                          - expect: {jobs: {a: {running: 2}}}
                          - expect: {rejections: [{job: bad}]}
                          - expect: {rejections: [{job: bad}]}
                        """))
        .hasMessage("s.yaml:7: rejections: expected [{job: bad}], found []");
  }

  @Test
  void tellsEachStepAndWhatItCausesWithTheTime() {
    List<String> lines =
        run(
            """
            nodes: [{name: n1, cpu: 1}]
            steps:
              - submit: {name: a, command: sleep 90.5; exit 3}
              - wait: 30d
            """);

    assertThat(lines)
        .anyMatch(line -> line.matches(" +0s  > submit: \\{name: a, command: .*"))
        .anyMatch(line -> line.matches(" +0s +a\\[0] placed on n1.*"))
        .anyMatch(line -> line.matches(" *1m30s500ms +a failed.*"));
  }

  @Test
  void aChangeThatOvertakesItsJobActsAsThatJobsUser() {
    assertThat(
            run(
                """
                steps:
                  - hold: a
                  - submit: {name: a, user: ana, command: work}
                  - join: {name: n1, cpu: 1}
                  - expect: {jobs: {a: {reason: held}}, rejections: []}
                """))
        .noneMatch(line -> line.contains("conflict"));
  }
}
