package dev.berth.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Result;
import org.junit.jupiter.api.Test;

class SimulateCommandTest {
  private static final String EXAMPLE = "examples/scenarios/scoped-update.yaml";

  @Test
  void tellsWhatHappensAndGoesOnAfterAFileThatFails() {
    String failing =
        "steps:\n  - submit: {name: a, command: work}\n  - expect: {jobs: {a: {running: 1}}}";

    Result result = Berth.command().reading(failing).run("simulate", "-", EXAMPLE).exits(1);

    assertThat(result.err()).isEqualTo("stdin:3: jobs.a.running: expected 1, found 0\n");
    assertThat(result.out())
        .contains("FAILED  -", "api[1] placed on node1", "ok      " + EXAMPLE)
        .endsWith("1 of 2 scenarios passed\n");
  }

  @Test
  void runsNothingIfAFileIsBad() {
    Result result = Berth.command().reading("step: []").run("simulate", EXAMPLE, "-");

    assertThat(result.failsInOneLine(2)).contains("stdin:1", "\"steps\"");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void checksRandomHistories() {
    assertThat(Berth.command().run("simulate", "--random", "5", "--seed", "7").succeeds().out())
        .isEqualTo("5 random histories passed, from seed 7 on\n");
  }
}
