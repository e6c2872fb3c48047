package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.avro.HealthCheck;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunAsTest extends OnNode {
  @Test
  void rootMustNameAUserAndOnlyRootMay() {
    AgentSettings.Builder settings = AgentSettings.in(node.data);
    assertThatThrownBy(() -> TaskUser.of(settings.build(), 0, Map.of()))
        .hasMessageContaining("--run-as USER");
    assertThat(TaskUser.of(settings.build(), 1000, Map.of())).isInstanceOf(TaskUser.Caller.class);
    assertThatThrownBy(() -> TaskUser.of(settings.runAs("root").build(), 1000, Map.of()))
        .hasMessageContaining("only root can");
  }

  @Test
  void aTaskOfAnotherUserHasItsOwnFilesAndNoneOfTheAgents() throws IOException {
    assumeTrue(Host.userId() == 0, "only root can change user");
    Files.setPosixFilePermissions(node.directory, AttemptFiles.PASSABLE);
    node.start(settings -> settings.runAs("nobody"));
    String script =
        """
        id -un >>/dev/stdout; echo "$USER"; echo mine >file; cat file
        for path in .. ../status ../start ../attempt.json ../.. ../../.. ../../../lease \\
            ../../../lock ../../../node.json; do
          [ -e "$path" ] || echo "missing $path"
          [ -w "$path" ] && echo "may write $path"
          [ -r "$path" ] && echo "may read $path"
        done
        [ -r ../start ] || echo "may not read its script"
        kill -s 0 $PPID 2>/dev/null || echo "may not signal its supervisor"
        """;

    assertThat(node.run(shell(script)).lines())
        .containsExactly(
            "nobody", "nobody", "mine", "may not read its script", "may not signal its supervisor");
    Path closed = Files.createDirectory(node.directory.resolve("closed"));
    Files.setPosixFilePermissions(closed, PosixFilePermissions.fromString("rwx------"));
    assertThat(node.awaitEnd(node.place(shell("true").setWorkdir(closed.toString()))).getOutcome())
        .isEqualTo(Outcome.START_FAILED);
    HealthCheck check = new HealthCheck(null, null, "[ $(id -un) = nobody ]", 100L, 600_000L);
    long service = node.place(argv("sleep", "600").setHealth(check));
    node.awaitReport(service, TaskReport::getHealthy);
    node.stop(service);
    assertThat(node.awaitEnd(service).getExitCode()).isEqualTo(143);
  }

  @Test
  void refusesADirectoryThatTasksCannotReachOrCouldReplace() throws IOException {
    assumeTrue(Host.userId() == 0, "only root can change user");
    Files.setPosixFilePermissions(node.directory, PosixFilePermissions.fromString("rwx------"));
    assertThatThrownBy(() -> node.start(settings -> settings.runAs("nobody")))
        .hasMessageContaining("cannot reach");
    Files.setPosixFilePermissions(node.directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(() -> node.start(settings -> settings.runAs("nobody")))
        .hasMessageContaining("could forge");
  }
}
