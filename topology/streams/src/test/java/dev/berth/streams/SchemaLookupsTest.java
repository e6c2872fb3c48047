package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.berth.avro.Command;
import dev.berth.kafka.Futures;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Any refusal that is repeated counts as lasting here. */
@Timeout(60)
class SchemaLookupsTest {
  private static final int OURS = 1;

  private final ValueReader<Command> reader = new ValueReader<>(TOPICS.inputs());
  private final List<Integer> asked = new CopyOnWriteArrayList<>();
  private volatile IntUnaryOperator statusOfId = id -> 200;
  private HttpServer registry;
  private SchemaLookups lookups;

  @BeforeEach
  void start() throws IOException {
    registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext("/", this::answer);
    registry.start();
    String url = "http://127.0.0.1:" + registry.getAddress().getPort();
    RegistryClient client = new RegistryClient(url, Map.of("max.retries", "0"));
    lookups = new SchemaLookups(reader, client, SchemaId.of(OURS), Duration.ZERO);
  }

  @AfterEach
  void stop() {
    lookups.close();
    registry.stop(0);
  }

  @Test
  void idsTakeTurnsAndOnlyALastingRefusalIsGivenUp() {
    statusOfId = id -> id < 10 ? 200 : id == 10 ? 403 : 503;
    List<Future<?>> failing = IntStream.range(11, 17).<Future<?>>mapToObj(this::lookUp).toList();
    Future<?> refused = lookUp(10);

    Futures.join(lookUp(2));
    assertThat(read(2)).isInstanceOf(Decoded.Value.class);

    Futures.join(refused);
    assertThat(read(10)).asString().contains("Malformed", "schema 10", "HTTP 403");
    awaitTries(11);
    assertThat(failing).noneMatch(Future::isDone);
  }

  @Test
  void commandsOutlastARegistryThatRefusesEverything() {
    statusOfId = id -> 401;
    Future<?> lookup = lookUp(2);
    awaitTries(2);
    assertThat(lookup).isNotDone();

    statusOfId = id -> 200;
    Futures.join(lookup);
    assertThat(read(2)).isInstanceOf(Decoded.Value.class);
  }

  private void awaitTries(int id) {
    await().atMost(Cluster.PATIENCE).until(() -> Collections.frequency(asked, id) >= 3);
  }

  private Future<?> lookUp(int id) {
    return lookups.lookUp(SchemaId.of(id));
  }

  private Decoded<Command> read(int id) {
    return reader.read(
        new ValueWriter<>(TOPICS.submissions(), id).write(Commands.submit("job")), null);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      int id = Integer.parseInt(exchange.getRequestURI().getPath().replaceAll(".*/", ""));
      exchange.sendResponseHeaders(statusOfId.applyAsInt(id), 0);
      asked.add(id);
      String schema = Command.getClassSchema().toString();
      String body = JsonNodeFactory.instance.objectNode().put("schema", schema).toString();
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }
}
