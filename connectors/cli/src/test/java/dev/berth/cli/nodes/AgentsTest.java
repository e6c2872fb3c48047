package dev.berth.cli.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Running;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agents as processes of their own, under a real scheduler. */
class AgentsTest {
  private final Dev dev = Dev.shared();

  @TempDir Path directory;

  private Running agent(String pool, String node, String data, String address) {
    return dev.startAgent(
        node, directory.resolve(data), "--pool", pool, "--cpu", "1", "--address", address);
  }

  private JsonNode awaitEnd(String pool, String job) {
    return dev.await(view -> view.path("endedMs").isNumber(), pool, "jobs", job);
  }

  @Test
  void aGangOnTwoAgentsFindsItsPeersAndExchangesAMessage() throws Exception {
    dev.apply("{kind: pool, name: gangs}");
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path classes =
        Path.of(GangMember.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Running first = agent("gangs", "first", "first", "127.0.0.2");
        Running second = agent("gangs", "second", "second", "127.0.0.3")) {
      first.awaitOutput("Agent started");
      second.awaitOutput("Agent started");
      dev.apply(
          """
          name: pair
          pool: gangs
          gang: true
          command: ["%s", -cp, "%s", %s]
          roles:
            - {name: leader, instances: 1, constraints: ["node = second"]}
            - {name: worker, instances: 1}
          """
              .formatted(java, classes, GangMember.class.getName()));

      JsonNode job = awaitEnd("gangs", "pair");
      assertThat(job.get("state").asText()).as(job.toString()).isEqualTo("succeeded");
      assertThat(dev.berth().run("logs", "pair", "-f", "--pool", "gangs").succeeds().out())
          .contains("heard leader 0 of 2 at 127.0.0.3", "heard worker 1 of 2 at 127.0.0.2");
    }
  }

  @Test
  void aSecondAgentOfTheSameNameIsFencedOffUntilTheFirstIsGone() {
    dev.apply("{kind: pool, name: twins, nodeTimeout: 5s}");
    try (Running holder = agent("twins", "twin", "holder", "127.0.0.2")) {
      holder.awaitOutput("Agent started");
      dev.await(node -> node.get("state").asText().equals("ready"), "twins", "nodes", "twin");
      try (Running rival = agent("twins", "twin", "rival", "127.0.0.3")) {
        rival.awaitOutput("fenced off");
        assertRunsAt("before", "127.0.0.2");
        assertThat(directory.resolve("rival/attempts")).isEmptyDirectory();
        assertThat(holder.stop().succeeds().err()).doesNotContain("fenced off");

        assertRunsAt("after", "127.0.0.3");
      }
    }
  }

  private void assertRunsAt(String job, String address) {
    dev.apply(
        "{name: %s, pool: twins, command: 'test $BERTH_ADDRESS = %s'}".formatted(job, address));
    assertThat(awaitEnd("twins", job).get("state").asText()).isEqualTo("succeeded");
  }
}
