package dev.berth.cli.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayCommandTest {
  private static final String POOL = "kind: pool\nname: replayed\nqueues: [{name: default, %s}]\n";

  @Test
  void aRealHistoryIsReplayedUnderAnotherPoolFile(@TempDir Path directory) throws IOException {
    Dev dev = Dev.shared();
    dev.apply(POOL.formatted("weight: 1"));
    try (Running agent =
        dev.startAgent("past", directory.resolve("agent"), "--pool=replayed", "--cpu=2")) {
      agent.awaitOutput("Agent started");
      dev.await(node -> node.get("state").asText().equals("ready"), "replayed", "nodes", "past");
      dev.apply("{name: pair, pool: replayed, instances: 2, command: sleep 0.2}");
      dev.await(job -> job.get("state").asText().equals("succeeded"), "replayed", "jobs", "pair");
    }
    Path closed =
        Files.writeString(directory.resolve("closed.yaml"), POOL.formatted("closed: true"));
    Berth berth =
        dev.berth().with("BERTH_KAFKA", dev.kafka()).with("BERTH_REGISTRY", dev.registry());

    JsonNode same =
        berth.run("replay", "--since=1h", "--pool=replayed", "--json").succeeds().json();
    String other = berth.run("replay", "--since=1h", "--with", closed.toString()).succeeds().out();

    assertThat(same.at("/rows/0/actual/starts").asInt()).isEqualTo(2);
    assertThat(same.at("/rows/0/replayed")).isEqualTo(same.at("/rows/0/actual"));
    assertThat(other).containsPattern("queue default +1 +2 -> 0 .* 0 -> 1 ");
  }
}
