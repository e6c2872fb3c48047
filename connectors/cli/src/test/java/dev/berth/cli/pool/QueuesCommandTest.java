package dev.berth.cli.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueuesCommandTest {
  private final Dev dev = Dev.shared();

  @Test
  void itShowsEachUsersPresentAndPastUse(@TempDir Path directory) throws IOException {
    Berth berth = dev.berth().in(directory);
    dev.apply("{kind: pool, name: shares}");
    Files.writeString(directory.resolve("pool.yaml"), "{kind: pool, name: shares, halfLife: 20s}");
    try (Running agent = dev.startAgent("sharer", directory.resolve("agent"), "--pool=shares")) {
      dev.await(pool -> pool.at("/summary/nodes").asInt() == 1, "shares");
      berth
          .run(
              "run", "--pool=shares", "--detach", "--name=long", "--cpu=500m", "--", "sleep", "600")
          .succeeds();
      dev.await(
          queues -> queues.at("/queues/0/users/0/used/cpu").asInt() == 500, "shares", "queues");
      assertThat(berth.run("queues", "--pool=shares").succeeds().out())
          .containsPattern("\ndefault +\\S+ +500m cpu")
          .doesNotContain("PAST USE");

      berth.run("apply", "pool.yaml").succeeds();
      berth.run("cancel", "long", "--pool=shares").succeeds();
      dev.await(
          queues ->
              queues.at("/queues/0/users/0/past/cpu").asInt() > 0
                  && queues.at("/queues/0/users/0/used/cpu").asInt() == 0,
          "shares",
          "queues");
      assertThat(berth.run("queues", "--pool=shares").succeeds().out())
          .contains("PAST USE", "(all)");
    }
  }
}
