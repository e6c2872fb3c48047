package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Result;
import dev.berth.cli.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs ./berth in a small tree, where a script takes the place of a minute of Maven. */
class LauncherTest {
  private static final String MAVEN =
      """
      #!/bin/sh
      echo built >> builds
      while [ -e gate ]; do sleep 0.05; done
      [ ! -e broken ] || { echo "[ERROR] no such symbol"; exit 1; }
      bin=connectors/cli/target/quick/unpacked/berth-0/bin
      mkdir -p $bin
      printf '#!/bin/sh\\necho "$PWD: $*"\\n' > $bin/berth
      chmod +x $bin/berth
      """;

  @TempDir Path temporary;
  private Path root;
  private Path source;
  private Berth berth;

  @BeforeEach
  void layOutACheckout() throws IOException {
    root = temporary.resolve("a checkout");
    source = Files.createDirectories(root.resolve("topology/engine/src/main")).resolve("A.java");
    Files.createFile(source);
    Path tools = Files.createDirectory(temporary.resolve("tools"));
    Files.writeString(tools.resolve("mvn"), MAVEN).toFile().setExecutable(true);
    Files.copy(Berth.ROOT.resolve("berth"), root.resolve("berth")).toFile().setExecutable(true);
    Path link = Files.createSymbolicLink(tools.resolve("link"), Path.of("../a checkout/berth"));
    berth =
        Berth.launchedBy(link.toString())
            .in(temporary)
            .with("PATH", tools + ":" + System.getenv("PATH"));
  }

  @Test
  void buildsOnlyWhenASourceIsNewer() throws IOException {
    Result first = berth.run("status", "a b");
    assertThat(first.succeeds().err()).contains("building");
    assertThat(berth.run("status", "a b"))
        .isEqualTo(new Result(0, temporary.toRealPath() + ": status a b\n", ""));

    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
    assertThat(berth.run("status").succeeds().err()).contains("building");
  }

  @Test
  void twoAtOnceBuildOnce() throws IOException {
    Path gate = Files.createFile(root.resolve("gate"));
    try (Running first = berth.start("one").awaitOutput("building");
        Running second = berth.start("two").awaitOutput("waiting for the build")) {
      Files.delete(gate);

      assertThat(first.awaitExit().succeeds().out()).endsWith("one\n");
      assertThat(second.awaitExit().succeeds().out()).endsWith("two\n");
    }
    assertThat(root.resolve("builds")).hasContent("built");
  }

  @Test
  void aFailedOrKilledBuildIsTriedAgain() throws IOException {
    Path broken = Files.createFile(root.resolve("broken"));
    assertThat(berth.run("status").exits(1).err()).contains("no such symbol", "build failed");
    Files.delete(broken);
    Path gate = Files.createFile(root.resolve("gate"));
    berth.start("status").awaitOutput("building").close();
    Files.delete(gate);

    assertThat(berth.run("status").succeeds().out()).endsWith("status\n");
  }
}
