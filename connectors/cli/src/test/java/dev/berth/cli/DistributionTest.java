package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs after {@code package}, in a Surefire execution of its own. */
class DistributionTest {
  @Test
  void theUnpackedArchiveRunsTheTourOutsideTheCheckout(@TempDir Path temporary) throws IOException {
    Path home = Files.createDirectory(temporary.resolve("with space"));
    Path archive = Path.of(System.getProperty("berth.archive"));
    Berth.launchedBy("tar")
        .in(home)
        .run("xzf", archive.toString(), "--strip-components=1")
        .succeeds();
    Path link = Files.createSymbolicLink(temporary.resolve("berth"), home.resolve("bin/berth"));
    Berth berth =
        Berth.launchedBy(link.toString())
            .in(temporary)
            .with("JAVA_HOME", System.getProperty("java.home"));

    Result tour = berth.run("dev", home + "/examples/tour.yaml", "--until-done", "--port=0");

    assertThat(tour.succeeds().out()).contains("summary succeeded", "train rejected");
    assertThat(tour.err()).isEmpty();
    assertThat(berth.with("BERTH_JAVA_OPTS", "-Xshare:on -XX:+UseG1GC").run("--version").out())
        .isEqualTo(archive.getFileName().toString().replaceFirst("-(.*).tar.gz", " $1\n"));
    assertThat(home.resolve("lib"))
        .isDirectoryContaining(
            file -> file.toString().endsWith(".jsa") && file.toFile().length() > 0);
    assertThat(home.resolve("completion/berth.bash")).content().contains("rollout", "--until-done");
    assertThat(home.resolve("systemd/berth-agent.service"))
        .content()
        .contains("\nKillMode=process", "\nLimitMEMLOCK=infinity");
    assertThat(home.resolve("LICENSE")).content().contains("Apache License");
  }
}
