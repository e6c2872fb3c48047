package dev.berth.agent;

import static dev.berth.agent.TestNode.execute;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.text;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.avro.LogStream;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskFile;
import dev.berth.avro.TaskSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;

/** The accounts exist only in a mount namespace of the agent's own. */
class AccountsTest extends OnNode {
  @Test
  void twoUsersHaveTheirOwnFilesSecretsAndOutputAndAClaimedNameHasNone() throws Exception {
    node.admitOthers();
    Path accounts =
        Files.writeString(
            node.directory.resolve("passwd"),
            Files.readString(Path.of("/etc/passwd"))
                + "ana:x:4001:4001::/:/bin/sh\nbo:x:4002:4002::/:/bin/sh\n");
    String[] wrapper = {
      "unshare",
      "-m",
      "sh",
      "-c",
      "mount --bind \"$0\" /etc/passwd && exec \"$@\"",
      accounts.toString()
    };
    assumeTrue(
        Linux.run(Stream.concat(Stream.of(wrapper), Stream.of("true")).toList()).isPresent(),
        "this user cannot make a mount namespace");
    String setUp =
"""
cd "$0" && mkdir -m 1777 out && mkdir -m 700 secrets && mkdir secrets/ana secrets/bo
echo hers >secrets/ana/db; echo his >secrets/bo/db; chmod 600 secrets/*/db
chown -R 4002 secrets/bo; ln -s ../ana/db secrets/bo/link; ln secrets/ana/db secrets/bo/hard
""";
    execute("sh", "-c", setUp, node.directory.toString());
    node.properties.putAll(Map.of("submitter", true, "secrets", node.directory.resolve("secrets")));
    node.startProcessFor("nobody", wrapper);

    long hers =
        node.place(
            as(
                "ana",
                shell("echo $$ $(id -un) $DB $(cat note); echo logged >&2; sleep 600")
                    .setFiles(Map.of("note", text("private")))
                    .setSecrets(Map.of("DB", "db"))
                    .setStdout(node.directory + "/out/ana.log")));
    until(() -> node.read("out/ana.log").endsWith("\n"));
    String[] said = node.read("out/ana.log").strip().split(" ", 2);
    assertThat(said[1]).isEqualTo("ana hers private");
    String targets =
        "%1$s/work/note %1$s/start %1$s/stderr %2$s/out/ana.log %2$s/secrets/ana/db /proc/%3$s/environ"
            .formatted(node.attempt(hers), node.directory, said[0]);
    String pry =
        "id -un; echo $DB; for path in "
            + targets
            + "; do cat $path 2>&1 | grep -c 'Permission denied'; done | xargs";
    assertThat(
            node.awaitOutput(
                node.place(as("bo", shell(pry).setSecrets(Map.of("DB", "db")))), LogStream.STDOUT))
        .isEqualTo("bo\nhis\n1 1 1 1 1 1\n");

    assertThat(node.startFailure(as("bo", shell("true").setSecrets(Map.of("DB", "link")))))
        .contains("leaves its directory");
    assertThat(node.startFailure(as("bo", shell("true").setSecrets(Map.of("DB", "hard")))))
        .contains("Permission denied");
    TaskFile stolen =
        TaskFile.newBuilder()
            .setUrl("file://" + node.attempt(hers) + "/work/note")
            .setSha256(DigestUtils.sha256Hex("private"))
            .build();
    if (Linux.find("curl").isPresent()) {
      assertThat(
              node.awaitOutput(
                  node.place(as("ana", shell("cat f").setFiles(Map.of("f", stolen)))),
                  LogStream.STDOUT))
          .isEqualTo("private");
      assertThat(node.startFailure(as("bo", shell("cat f").setFiles(Map.of("f", stolen)))))
          .contains("cannot fetch");
    }
    assertThat(
            node.awaitEnd(
                    node.place(
                        as("bo", shell("echo forged").setStdout(node.directory + "/out/ana.log"))))
                .getMessage())
        .contains("may not write");

    assertThat(node.run(shell("id -un"))).isEqualTo("nobody\n");
    assertThat(node.startFailure(shell("true").setSecrets(Map.of("DB", "db"))))
        .contains("account nobody is missing");
    for (String system : List.of("root", "daemon", "nobody")) {
      assertThat(node.startFailure(as(system, shell("true")))).contains("system account");
    }
    for (String unknown : List.of("cy", "4001")) {
      assertThat(node.startFailure(as(unknown, shell("true")))).contains("no account");
    }
  }

  private Placement.Builder as(String user, TaskSpec.Builder task) {
    return node.placement(task).setUser(user).setVerified(true);
  }

  @Test
  void aJobThatIsNotVerifiedNeverFallsBackToRoot() {
    TaskAccounts accounts = new TaskAccounts(null, true, true, 0, Map.of());
    assertThatThrownBy(() -> accounts.forJob("ana", false, node.data))
        .hasMessageContaining("only verified");
    assertThatThrownBy(() -> new TaskAccounts("root", true, true, 0, Map.of()))
        .hasMessageContaining("every account");
    assertThatThrownBy(() -> new TaskAccounts(null, false, true, 1000, Map.of()))
        .hasMessageContaining("only root");
  }
}
