package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.lives;
import static dev.berth.agent.TestNode.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.agent.driver.TaskSettings;
import dev.berth.agent.node.TaskUser;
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
    assertThatThrownBy(() -> TaskUser.of(null, false, 0, Map.of()))
        .hasMessageContaining("--run-as USER");
    assertThat(TaskUser.of(null, false, 1000, Map.of())).isInstanceOf(TaskUser.Caller.class);
    assertThatThrownBy(() -> TaskUser.of("root", false, 1000, Map.of()))
        .hasMessageContaining("only root can");
  }

  @Test
  void aTaskOfAnotherUserHasItsOwnFilesAndNoneOfTheAgents() throws IOException {
    node.admitOthers();
    node.start(settings -> settings.runAs("nobody"));
    String script =
        """
        id -un; echo "$USER" >/dev/stdout; : >/dev/stderr; echo mine >file; cat file
        for path in .. ../status ../start ../stdout ../attempt.json ../.. ../../.. ../../../lease \\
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
  void anAgentThatMayNotInspectItsTasksStillCountsSharedPagesOnceAndFindsDaemons()
      throws IOException {
    node.admitOthers();
    node.isolation = TaskSettings.Isolation.NONE;
    node.startProcessFor("nobody", "setpriv", "--bounding-set", "-sys_ptrace,-sys_admin,-perfmon");
    String fill = "text=$(head -c 10M /dev/zero | tr '\\0' x); ";
    String twelve = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do (%s sleep %s; :) & done; wait";
    Map<String, Long> limit = Map.of("memory", 80L << 20);
    long sharing = node.place(shell(fill + twelve.formatted("", 2)).setResources(limit));
    long hogging = node.place(shell(twelve.formatted(fill, 600)).setResources(limit));

    assertThat(node.awaitEnd(hogging).getOutcome()).isEqualTo(Outcome.OUT_OF_MEMORY);
    assertThat(node.awaitEnd(sharing).getExitCode()).isZero();
    String daemon = node.run(shell("setsid sh -c 'sleep 600 & echo $!'"));
    assertThat(lives(Long.parseLong(daemon.strip()))).isFalse();
  }

  @Test
  void refusesADirectoryThatTasksCannotReachOrCouldReplace() throws IOException {
    node.admitOthers();
    Files.setPosixFilePermissions(node.directory, PosixFilePermissions.fromString("rwx------"));
    assertThatThrownBy(() -> node.start(settings -> settings.runAs("nobody")))
        .hasMessageContaining("cannot reach");
    Files.setPosixFilePermissions(node.directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(() -> node.start(settings -> settings.runAs("nobody")))
        .hasMessageContaining("could forge");
  }
}
