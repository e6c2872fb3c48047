package dev.berth.gateway;

import static dev.berth.gateway.testing.Staged.GATEWAY;
import static dev.berth.gateway.testing.Staged.HTTP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Staged;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused before it can become a command. */
@ResourceLock(Staged.LOCK)
class DoorTest {
  private static final String JOB = "{'command': 'true'}";

  private static String answerToHost(String host) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), GATEWAY.port())) {
      String request = "GET /v1/pools HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void refusesAForeignHostOrOrigin() throws IOException {
    assertThat(answerToHost("localhost:9000")).startsWith("HTTP/1.1 200");
    assertThat(answerToHost("other.example")).startsWith("HTTP/1.1 403").contains("other.example");
    HTTP.with("Origin", "https://other.example").post("jobs", JOB).refused(403, "forbidden");
    HTTP.with("Origin", GATEWAY.url()).get("jobs").ok();
  }

  @Test
  void refusesToListenBeyondLoopbackWithoutTokens() {
    assertThatThrownBy(() -> Gateway.start(Staged.settings().withHost("0.0.0.0")).close())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("--tokens");
  }

  @Test
  void refusesFurtherHostsWithoutTokens() {
    assertThatThrownBy(
            () -> Gateway.check(Staged.settings().withAllowedHosts(List.of("proxy.example"))))
        .hasMessageContainingAll("--allow-host", "--tokens");
  }

  @Test
  void refusesLocalUsersBesideTokens() {
    GatewaySettings both = Staged.settings().withLocalUsers(true).withTokens(Path.of("tokens"));
    assertThatThrownBy(() -> Gateway.check(both)).hasMessageContainingAll("--local-users", "drop");
  }

  @Test
  void namesAPortThatIsInUse() {
    GatewaySettings taken = GatewaySettings.loopback(Staged.CONNECTION, GATEWAY.port());
    assertThatThrownBy(() -> Gateway.start(taken))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("127.0.0.1:" + GATEWAY.port(), "--port");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          GET    | /nowhere                       |                                  | 404 | not-found    | /openapi.json
          DELETE | jobs                           |                                  | 405 | not-found    | DELETE
          GET    | /v1/pools/absent/jobs          |                                  | 404 | unknown-pool | absent
          GET    | jobs/absent/why                |                                  | 404 | unknown-job  | absent
          GET    | jobs?limit=1001                |                                  | 400 | invalid      | from 1 to 1000
          GET    | jobs?cursor=-1                 |                                  | 400 | invalid      | cursor
          GET    | jobs?state=asleep              |                                  | 400 | invalid      | waiting, running
          GET    | jobs?user=a&user=b             |                                  | 400 | invalid      | one
          GET    | events?after=1&before=5        |                                  | 400 | invalid      | both
          POST   | jobs?dryrun=true               | {'command': 'true'}              | 400 | invalid      | dryRun
          POST   | jobs?dryRun=yes                | {'command': 'true'}              | 400 | invalid      | true or false
          POST   | jobs                           |                                  | 400 | invalid      | nothing
          POST   | jobs                           | {'command': 'true'               | 400 | invalid      | body:1
          POST   | jobs                           | {'comand': 'true'}               | 400 | invalid      | command
          POST   | jobs                           | {'command': 'true', 'pool': 'b'} | 400 | invalid      | as in the path
          PUT    | jobs/a                         | {'command': 'true', 'name': 'b'} | 400 | invalid      | as in the path
          PUT    | /v1/pools/a                    | {'kind': 'pool', 'name': 'b'}    | 400 | invalid      | as in the path
          POST   | /v1/pools/a%20b/jobs           | {'command': 'true'}              | 400 | invalid      | pool
          POST   | jobs/a/explode                 |                                  | 400 | invalid      | cancel
          POST   | jobs/a/cancel?only=1           |                                  | 400 | invalid      | only
          POST   | nodes/a/drain?deadline=someday |                                  | 400 | invalid      | someday
          """)
  void namesTheCauseOfBadInput(
      String method, String path, String body, int status, String code, String cause) {
    assertThat(HTTP.call(method, path, body == null ? "" : body).refused(status, code))
        .contains(cause);
  }

  @Test
  void limitsBodiesAndKeys() {
    String large = "{'command': 'true', 'env': {'A': '%s'}}";
    HTTP.post("jobs", large.formatted("x".repeat(1 << 20))).refused(413, "limit");
    assertThat(HTTP.post("jobs", large.formatted("x".repeat(300_000))).refused(422, "limit"))
        .contains("256 KiB");
    HTTP.with("Content-Type", "text/plain").post("jobs", JOB).refused(415, "invalid");
    HTTP.with("Idempotency-Key", "k".repeat(101)).post("jobs", JOB).refused(400, "invalid");
  }

  @Test
  void takesTheCallerFromAHeaderWithoutTokens() {
    assertThat(HTTP.with("Berth-User", "zo%C3%AB").json("/v1/whoami"))
        .hasToString("{\"user\":\"zoë\",\"role\":\"admin\",\"tokens\":false}");
    assertThat(HTTP.json("/v1/whoami").path("user").asText())
        .isEqualTo(System.getProperty("user.name"));
    HTTP.with("Berth-User", "100%").get("/v1/whoami").refused(400, "invalid");
  }

  @Test
  void servesTheConsoleUnderAStrictPolicyAndNoOtherFile() {
    Answer page = HTTP.get("/");
    assertThat(page.text()).contains("<title>Berth</title>");
    assertThat(page.header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
    assertThat(HTTP.get("/console/lib/dom.js").header("Content-Type"))
        .startsWith("text/javascript");
    HTTP.get("/console/absent.js").refused(404, "not-found");
    HTTP.get("/console/Gateway.class").refused(404, "not-found");
  }
}
