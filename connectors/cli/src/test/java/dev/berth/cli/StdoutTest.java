package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.cli.testing.Running;
import org.junit.jupiter.api.Test;

/** Commands whose stdout is not a file with room on its disk. */
class StdoutTest {
  private final Dev dev = Dev.shared();

  @Test
  void aFullDiskIsAnErrorForEveryKindOfOutput() {
    Berth full = dev.berth().under("\"$@\" >/dev/full");

    for (String line :
        new String[] {
          "run --name=spilt echo hi", "logs spilt", "status --json", "events -f", "-V"
        }) {
      assertThat(full.run(line.split(" ", -1)).exits(1).err())
          .as(line)
          .contains("cannot write to stdout");
    }
    dev.berth().under("\"$@\" 2>/dev/full").run("run", "echo hi >&2").exits(1);
  }

  @Test
  void aReaderThatHasGoneEndsItQuietly() {
    dev.apply("{name: chatty, command: seq 100000}");

    assertThat(dev.berth().under("set -o pipefail; \"$@\" | head -n 1").run("logs", "-f", "chatty"))
        .isEqualTo(new Result(141, "1\n", ""));
  }

  @Test
  void aTerminalGetsAnUnfinishedLineWhileItsTaskRuns() {
    dev.apply("{name: bar, command: printf '\\rstep 1\\rstep 2'; exec sleep 600}");

    try (Running logs = dev.berth().onATerminal().start("logs", "-f", "bar")) {
      logs.awaitOutput("step 2");
      assertThat(dev.get("default", "jobs", "bar").get("state").asText()).isEqualTo("running");
    } finally {
      dev.cancel("bar");
    }
  }
}
