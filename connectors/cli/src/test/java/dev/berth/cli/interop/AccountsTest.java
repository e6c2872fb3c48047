package dev.berth.cli.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.cli.testing.Running;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What another account of the machine, nobody, can do with a {@code berth dev} of root's. */
class AccountsTest {
  private static final Berth OWNER = Berth.launchedBy("env").in(Path.of("/"));
  private static final Berth GUEST =
      Berth.launchedBy("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
          .in(Path.of("/"));

  /** Sends ApiVersions, which every Kafka listener answers, and counts the first bytes back. */
  private static final String GREET_KAFKA =
      "exec 3<>/dev/tcp/127.0.0.1/$0 && { printf '\\0\\0\\0\\12\\0\\22\\0\\0\\0\\0\\0\\1\\0\\0' >&3;"
          + " head -c 4 <&3 | wc -c; }";

  private final Dev dev = Dev.shared();

  @BeforeAll
  static void needRoot() {
    assumeTrue(Programs.AS_ROOT, "only root can act as a second account");
    Programs.assumeWorks("setpriv and curl", GUEST, "curl", "--version");
  }

  private static Result curl(Berth account, String... arguments) {
    List<String> line = new ArrayList<>(List.of("curl", "-qsS", "--noproxy", "*"));
    line.addAll(List.of("-H", "Content-Type: application/json"));
    line.addAll(List.of(arguments));
    return account.run(line.toArray(String[]::new)).succeeds();
  }

  @Test
  void theGatewayRefusesItAndSaysWhatToDo() {
    String jobs = dev.http() + "/v1/pools/default/jobs";
    JsonNode refusal = curl(GUEST, jobs, "-H", "Berth-User: root", "-d", job("guests")).json();

    assertThat(refusal.path("status").asInt()).isEqualTo(403);
    assertThat(refusal.path("detail").asText()).contains("only root", "--local-users");
    assertThat(curl(GUEST, jobs).json().path("status").asInt()).isEqualTo(403);
    assertThat(curl(GUEST, dev.http() + "/healthz").json().has("gateway")).isTrue();
    assertThat(curl(OWNER, jobs + "/guests").json().path("code").asText()).isEqualTo("unknown-job");
  }

  @Test
  void theRegistryRefusesIt() {
    String subjects = dev.registry() + "/subjects";

    assertThat(curl(GUEST, subjects).json().path("message").asText()).contains("admits only");
    assertThat(curl(OWNER, subjects).json()).isNotEmpty().allMatch(JsonNode::isTextual);
  }

  @Test
  void neitherOfKafkasListenersAnswersIt() {
    ConfigResource broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
    String listeners;
    try (Admin admin = new Connection(dev.kafka(), dev.registry(), "berth").admin()) {
      listeners =
          Futures.join(admin.describeConfigs(List.of(broker)).all()).values().stream()
              .map(config -> config.get("listeners").value())
              .findFirst()
              .orElseThrow();
    }

    assertThat(listeners.split(",", -1))
        .hasSize(2)
        .allSatisfy(
            listener -> {
              String port = listener.replaceFirst(".*:", "");
              assertThat(OWNER.run("bash", "-c", GREET_KAFKA, port).out()).isEqualTo("4\n");
              // A refused client may see the connection break as early as its own write.
              assertThat(GUEST.run("bash", "-c", GREET_KAFKA, port).out()).isIn("0\n", "");
            });
  }

  @Test
  void withLocalUsersItIsAUserUnderItsOwnNameOnly() {
    String flags = "server --no-scheduler --local-users --port 0 --dev " + dev.data();
    try (Running server = Berth.command().start(flags.split(" ", 7))) {
      String url = server.awaitOutput("ready at").out().replaceFirst("(?s).*ready at ", "").strip();
      String jobs = url + "/v1/pools/default/jobs";

      assertThat(curl(GUEST, url + "/v1/whoami", "-H", "Berth-User: root").json())
          .hasToString("{\"user\":\"nobody\",\"role\":\"user\",\"tokens\":false}");
      // The same key must not give one account the other's answer.
      curl(OWNER, jobs, "-H", "Idempotency-Key: local", "-d", job("local-owners"));
      curl(GUEST, jobs, "-H", "Idempotency-Key: local", "-d", job("local-guests"));
      assertThat(curl(GUEST, jobs + "/local-guests").json().path("user").asText())
          .isEqualTo("nobody");
      assertThat(
              List.of(
                  curl(GUEST, jobs, "-d", "{\"command\": \"true\", \"user\": \"root\"}"),
                  curl(GUEST, jobs + "/local-owners/logs"),
                  curl(GUEST, jobs + "/local-owners/cancel", "-d", "")))
          .allMatch(answer -> answer.json().path("code").asText().equals("forbidden"));
    }
  }

  private static String job(String name) {
    return "{\"name\": \"" + name + "\", \"command\": \"true\"}";
  }
}
