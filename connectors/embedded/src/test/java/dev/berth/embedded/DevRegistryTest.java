package dev.berth.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.SchemaId;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DevRegistryTest {
  private static final int PORT = URI.create(SharedKafka.registry()).getPort();

  private final RegistryClient registry = new RegistryClient(SharedKafka.registry());
  private final String subject = SharedKafka.newPrefix();

  private static String record(String fields) {
    return "{\"type\":\"record\",\"name\":\"R\",\"fields\":[" + fields + "]}";
  }

  @Test
  void aSchemaHasOneIdWhateverItsSubjectOrLayout() {
    String schema = record("");
    int id = registry.register(subject, schema);

    assertThat(registry.register(subject, schema.replace(",", ",\n"))).isEqualTo(id);
    assertThat(registry.register(subject + ".other", schema)).isEqualTo(id);
    assertThat(registry.schemas(subject)).containsOnlyKeys(SchemaId.of(id));
    assertThat(registry.schema(SchemaId.of(UUID.fromString(Subjects.guid(schema)))))
        .contains(schema);
    assertThat(registry.schema(SchemaId.of(Integer.MAX_VALUE))).isEmpty();
    assertThat(registry.schemas("nobody")).isEmpty();
  }

  @Test
  void aNewVersionMustReadTheLastOne() {
    registry.register(subject, record(""));

    assertThatThrownBy(
            () -> registry.register(subject, record("{\"name\":\"n\",\"type\":\"int\"}")))
        .isExactlyInstanceOf(SetupException.class)
        .hasMessageContainingAll("HTTP 409", "cannot read version 1");
    registry.register(subject, record("{\"name\":\"n\",\"type\":\"int\",\"default\":0}"));
    assertThat(registry.schemas(subject)).hasSize(2);
  }

  @Test
  void badBodiesAreRefused() throws IOException {
    assertThatThrownBy(() -> registry.register(subject, "{\"type\": \"nonsense\"}"))
        .hasMessageContainingAll("HTTP 422", "Invalid schema");
    assertThat(exchange("POST /subjects/a/versions", "Host: localhost", "{oops")).contains(" 400 ");
    assertThat(exchange("POST /subjects/a/versions", "Host: localhost", "")).contains(" 422 ");
  }

  @Test
  void foreignHostsAndOriginsAreRefused() throws IOException {
    String own = "Host: localhost:" + PORT;

    assertThat(exchange("GET /subjects", own, "")).contains(" 200 ");
    assertThat(exchange("GET /subjects", "Host: localhost.example.com", "")).contains(" 403 ");
    assertThat(exchange("GET /subjects", own + "\r\nOrigin: http://example.com", ""))
        .contains(" 403 ");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void requestsThatNeverEndHoldUpNoOther() throws IOException {
    List<Socket> held = new ArrayList<>();
    try {
      while (held.size() < 2 * RegistryAccountGuard.MAX_UNKNOWN_REQUESTS) {
        Socket socket = new Socket(Loopback.address(PORT).getAddress(), PORT);
        held.add(socket);
        socket.getOutputStream().write('G');
      }

      assertThat(exchange("GET /subjects", "Host: localhost", "")).contains(" 200 ");
    } finally {
      for (Socket socket : held) {
        socket.close();
      }
    }
  }

  @Test
  void aPortInUseIsNamed() {
    assertThatThrownBy(
            () -> DevRegistry.start(new DevRegistry.Settings(SharedKafka.bootstrap(), PORT)))
        .hasMessageStartingWith("the schema registry cannot listen on port " + PORT);
  }

  /** The status line. Java's HTTP client will not send a Host header of our choosing. */
  private static String exchange(String request, String headers, String body) throws IOException {
    try (Socket socket = new Socket(Loopback.address(PORT).getAddress(), PORT)) {
      String text =
          "%s HTTP/1.1\r\n%s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
              .formatted(request, headers, body.length(), body);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8).lines().findFirst().get();
    }
  }
}
