package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.SchemaId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a server that answers a request for schema N with the HTTP status N. */
class RegistryClientTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private String address;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(ANY_PORT, 0);
    address = serve(server);
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private String serve(HttpServer any) {
    any.createContext("/", this::answer);
    any.start();
    return "127.0.0.1:" + any.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(path + " " + exchange.getRequestHeaders().getFirst("Authorization"));
      exchange.sendResponseHeaders(Integer.parseInt(path.replaceAll(".*/", "")), 0);
      exchange
          .getResponseBody()
          .write("{\"schema\": \"found\", \"error_code\": 40403}".getBytes(UTF_8));
    }
  }

  @Test
  void anOutageIsToldFromARefusalAndFromNone() {
    RegistryClient registry = new RegistryClient("http://" + address, Map.of("max.retries", "0"));

    assertThat(registry.schema(SchemaId.of(200))).contains("found");
    assertThat(registry.schema(SchemaId.of(404))).isEmpty();
    assertThatThrownBy(() -> registry.schema(SchemaId.of(503)))
        .isInstanceOf(UnreachableException.class)
        .hasMessageContaining("HTTP 503");
    assertThatThrownBy(() -> registry.schema(SchemaId.of(401)))
        .isExactlyInstanceOf(SetupException.class)
        .hasMessageContaining("basic.auth.user.info");
    server.stop(0);
    assertThatThrownBy(() -> registry.schema(SchemaId.of(200)))
        .isInstanceOf(UnreachableException.class)
        .hasMessageContaining(address);
  }

  @Test
  void credentialsAndTheBasePathAreSentButNeverShown() {
    RegistryClient inUrl = new RegistryClient("http://ana:hunter2@" + address + "/apis/v7/");
    RegistryClient inSettings =
        new RegistryClient("http://" + address, Map.of("basic.auth.user.info", "ana:hunter2"));

    assertThatThrownBy(() -> inUrl.schema(SchemaId.of(403))).hasMessageNotContaining("hunter2");
    assertThat(inSettings.schema(SchemaId.of(200))).isPresent();
    assertThat(requests)
        .containsExactly(
            "/apis/v7/schemas/ids/403 Basic YW5hOmh1bnRlcjI=",
            "/schemas/ids/200 Basic YW5hOmh1bnRlcjI=");
    assertThat(inUrl).hasToString("http://" + address + "/apis/v7");
    assertThatThrownBy(() -> new RegistryClient("http://ana:hunter 2@" + address))
        .hasMessageNotContaining("hunter")
        .hasNoCause();
  }

  @Test
  void theNextUrlAnswersWhenOneIsDown() throws IOException {
    HttpServer down = HttpServer.create(ANY_PORT, 0);
    String urls = "http://" + serve(down) + ", http://" + address;
    down.stop(0);

    assertThat(new RegistryClient(urls).schema(SchemaId.of(200))).contains("found");
  }

  @Test
  void tlsTrustsOnlyTheGivenStore(@TempDir Path directory) throws Exception {
    String store = directory.resolve("registry.p12").toString();
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder generate = new ProcessBuilder(keytool, "-genkeypair", "-keystore", store);
    String options = "-keyalg EC -dname CN=registry -ext san=ip:127.0.0.1 -storepass changeit";
    generate.command().addAll(List.of(options.split(" ")));
    assertThat(generate.start().waitFor()).isZero();
    Map<String, String> trust =
        Map.of(
            "schema.registry.ssl.truststore.location",
            store,
            "schema.registry.ssl.truststore.password",
            "changeit");
    Map<String, String> identity =
        Map.of(
            "schema.registry.ssl.keystore.location",
            store,
            "schema.registry.ssl.keystore.password",
            "changeit");
    HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
    secure.setHttpsConfigurator(
        new HttpsConfigurator(new RegistryTls(identity).context().orElseThrow()));
    String url = "https://" + serve(secure);

    try {
      assertThat(new RegistryClient(url, trust).schema(SchemaId.of(200))).contains("found");
      assertThatThrownBy(() -> new RegistryClient(url).schema(SchemaId.of(200)))
          .hasMessageContaining("certification path");
    } finally {
      secure.stop(0);
    }
  }
}
