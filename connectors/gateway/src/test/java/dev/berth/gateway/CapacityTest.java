package dev.berth.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Event;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Staged;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Whatever one caller holds, ana is still served. */
@Timeout(120)
@ResourceLock(Staged.LOCK)
class CapacityTest {
  private static final String POOL = "capacity";
  private static final String SECRET = "-0123456789abcdef";

  private static Gateway gateway;

  private final List<Socket> held = new ArrayList<>();

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    List<String> tokens =
        Stream.of("ana", "bo", "vic").map(user -> user + " user " + user + SECRET).toList();
    Staged.publish(POOL);
    gateway =
        Gateway.start(Staged.settings().withTokens(Files.write(directory.resolve("t"), tokens)));
    Staged.soon().until(() -> as("ana").get("jobs").status() == 200);
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @AfterEach
  void letGo() throws IOException {
    for (Socket socket : held) {
      socket.close();
    }
  }

  private static Http as(String user) {
    return new Http(gateway.url()).in(POOL).with("Authorization", "Bearer " + user + SECRET);
  }

  private Socket hold(String text) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
    held.add(socket);
    socket.setSoTimeout((int) Http.PATIENCE.toMillis());
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  private static String request(String user, String method, String path, String headers) {
    return "%s /v1/pools/%s/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n"
        .formatted(method, POOL, path, user + SECRET, headers);
  }

  private static String status(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes(12), UTF_8).replace("HTTP/1.1 ", "");
  }

  private void assertAnaIsServed() throws IOException {
    assertThat(status(hold(request("ana", "GET", "jobs", "")))).isEqualTo("200");
    assertThat(status(hold(request("ana", "GET", "events/stream", "")))).isEqualTo("200");
  }

  @Test
  void oneCallersStreamsLeaveRoomForOthers() throws IOException {
    int opened = 0;
    while (status(hold(request("vic", "GET", "events/stream", ""))).equals("200")) {
      assertThat(++opened).isLessThanOrEqualTo(500);
    }

    assertThat(as("vic").get("events/stream").refused(503, "unavailable"))
        .contains("vic has " + opened + " streams open");
    as("vic").json("jobs");
    assertAnaIsServed();
  }

  @Test
  void bodiesThatNeverComeHoldOnlyTheirSendersShare() throws IOException {
    // The server asks for a body once the route has begun to read it.
    String slow = request("bo", "POST", "jobs", "Content-Length: 9\r\nExpect: 100-continue\r\n");
    int waiting = 0;
    while (status(hold(slow)).equals("100")) {
      assertThat(++waiting).isLessThanOrEqualTo(250);
    }

    assertThat(as("bo").get("jobs").refused(503, "unavailable")).contains("bo has", "requests");
    assertAnaIsServed();
    letGo();
    Staged.soon().until(() -> as("bo").get("jobs").status() == 200);
  }

  @Test
  void idleConnectionsMakeWayAndStreamsStay() throws IOException {
    Socket stream = hold(request("ana", "GET", "events/stream", ""));
    assertThat(status(stream)).isEqualTo("200");
    Socket oldest = hold("");
    for (int i = 0; i < 1_200; i++) {
      hold("GET /healthz HT");
    }

    // Well short of the 30 s after which any idle connection is closed.
    oldest.setSoTimeout(20_000);
    assertThat(oldest.getInputStream().read()).isEqualTo(-1);
    assertAnaIsServed();
    Event event = new Event();
    event.setSequence(1_000);
    Staged.OUTPUTS.events(POOL, List.of(event)).commit();
    assertThat(new Scanner(stream.getInputStream(), UTF_8).findWithinHorizon("id: 1000", 0))
        .isNotNull();
  }
}
