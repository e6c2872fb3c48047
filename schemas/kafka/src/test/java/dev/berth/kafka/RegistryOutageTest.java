package dev.berth.kafka;

import static dev.berth.kafka.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.berth.avro.Status;
import dev.berth.embedded.SharedKafka;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A part that has never seen the registry, behind a proxy that the tests control. */
@Timeout(120)
class RegistryOutageTest {
  private static final int HANG = 0;
  private static final int PASS = 307;

  private final Connection scheduler = Fixture.installed(1);
  private final Topics topics = scheduler.topics();
  private final Heard<Status> heard = new Heard<>();
  private volatile int proxyStatus = 503;
  private HttpServer proxy;
  private Connection part;

  @BeforeEach
  void start() throws IOException {
    proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    proxy.createContext("/", this::answer);
    proxy.start();
    String url = "http://127.0.0.1:" + proxy.getAddress().getPort();
    part = new Connection(scheduler.bootstrap(), url, topics.prefix(), Map.of("max.retries", "0"));
  }

  @AfterEach
  void stop() {
    proxy.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    int status = proxyStatus;
    if (status != HANG) {
      exchange
          .getResponseHeaders()
          .set("Location", SharedKafka.registry() + exchange.getRequestURI());
      exchange.sendResponseHeaders(status, -1);
      exchange.close();
    }
  }

  @Test
  void theCopyStandsInForARegistryThatHangs() {
    int id = saveCopy(topics.status());
    proxyStatus = HANG;

    assertThat(ValueWriter.register(part.registry(), topics.status()).schemaId()).isEqualTo(id);
    assertThat(part.registry().schema(SchemaId.of(id), List.of()))
        .contains(topics.status().schema().toString());
  }

  @Test
  void theCopyHidesNoRefusalAndNeverSaysThatThereIsNone() {
    saveCopy(topics.status());

    proxyStatus = 401;
    assertThatThrownBy(() -> ValueWriter.register(part.registry(), topics.status()))
        .isExactlyInstanceOf(SetupException.class);
    proxyStatus = 503;
    assertThatThrownBy(() -> part.registry().schema(SchemaId.of(999_999), List.of()))
        .isInstanceOf(UnreachableException.class);
  }

  @Test
  void onlyWhatDiffersIsWrittenToTheCopy() {
    int id = saveCopy(topics.status());
    SchemasCopy right = SchemasCopy.read(scheduler);
    String subject = topics.status().subject();
    SchemasCopy.Key stale = new SchemasCopy.Key(subject, SchemaId.of(999_999));
    SchemasCopy.Key wrong = new SchemasCopy.Key(subject, SchemaId.of(id));
    SchemasCopy.EMPTY.changeTo(
        new SchemasCopy(Map.of(stale, "\"int\"", wrong, "\"int\"")), scheduler);

    scheduler.registry().saveCopy();
    assertThat(SchemasCopy.read(scheduler)).isEqualTo(right);

    try (Consumer<String, byte[]> consumer = scheduler.consumer(Map.of())) {
      List<TopicPartition> copy = List.of(new TopicPartition(topics.schemasCopy(), 0));
      Map<TopicPartition, Long> end = consumer.endOffsets(copy);
      scheduler.registry().saveCopy();
      assertThat(consumer.endOffsets(copy)).isEqualTo(end);
    }
  }

  @Test
  void aStrayInACompactedTopicWaitsAloneOrGivesWayToANewerRecord() {
    saveCopy(topics.status());
    try (StatusWriter writer = new StatusWriter(scheduler, topics.status(), Map.of())) {
      writer.write(0, "late", stray(writer));
      writer.write(0, "replaced", stray(writer));
      writer.write(0, "other");
      writer.write(0, "replaced", null);
    }

    try (Follower follower = Follower.start(part, Reading.of(topics.status()), heard)) {
      follower.awaitCaughtUp(PATIENCE);
      assertThat(heard.lines).containsExactly("other", "replaced gone", "caught up");
      assertThat(heard.unknown).containsExactly("late", "replaced");
      assertThat(heard.troubles).isEmpty();

      proxyStatus = PASS;
      await().atMost(PATIENCE).until(() -> heard.lines.contains("late"));
    }
    assertThat(heard.lines).containsExactly("other", "replaced gone", "caught up", "late");
  }

  @Test
  void recordsOfAStraysKeyKeepTheirOrderBehindIt() {
    Topic<Status> log = new Topic<>(topics.replies().name(), Status.class);
    saveCopy(log);
    try (StatusWriter writer = new StatusWriter(scheduler, log, Map.of())) {
      writer.write(0, "a", stray(writer));
      writer.write(0, "a");
      writer.write(0, "b");
    }
    List<Long> offsets = new ArrayList<>();

    try (TopicReader<Status> reader =
        new TopicReader<>(part, Reading.of(log), entry -> offsets.add(entry.offset()))) {
      reader.readToEnd();
      assertThat(offsets).containsExactly(2L);
      assertThat(reader.positions()).isEqualTo(Map.of(0, 0L));

      proxyStatus = PASS;
      while (offsets.size() < 3) {
        reader.poll(PATIENCE.dividedBy(600));
      }
      assertThat(offsets).containsExactly(2L, 0L, 1L);
      assertThat(reader.positions()).isEqualTo(Map.of(0, 3L));
    }
  }

  @Test
  void aFloodOfStraysStopsTheReaderAndNotTheHeap() {
    saveCopy(topics.status());
    int strays = 10_001;
    try (StatusWriter writer = new StatusWriter(scheduler, topics.status(), Map.of())) {
      byte[] stray = stray(writer);
      for (int i = 0; i < strays; i++) {
        var unused =
            writer.producer.send(new ProducerRecord<>(topics.status().name(), "k" + i, stray));
      }
    }
    List<Entry<Status>> entries = new ArrayList<>();

    try (TopicReader<Status> reader =
        new TopicReader<>(part, Reading.of(topics.status()), entries::add)) {
      assertThatThrownBy(reader::readToEnd).isInstanceOf(UnreachableException.class);
      proxyStatus = PASS;
      while (!reader.caughtUp()) {
        reader.poll(PATIENCE.dividedBy(600));
      }
    }
    assertThat(entries).hasSize(strays);
  }

  @Test
  void noEventIsPassedOver() {
    saveCopy(topics.events());
    try (var producer = scheduler.producer(Map.of())) {
      byte[] stray = {0, 127, 0, 0, 0};
      Futures.join(producer.send(new ProducerRecord<>(topics.events().name(), "p", stray)));
    }

    try (var reader = new TopicReader<>(part, Reading.of(topics.events()), entry -> {})) {
      assertThatThrownBy(reader::readToEnd).isInstanceOf(UnreachableException.class);
      assertThat(reader.positions()).isEqualTo(Map.of(0, 0L));
    }
  }

  @Test
  void aSingleValueIsPassedOverOnlyIfTheCopyShowsItToBeAStray() {
    ConsumerRecord<String, byte[]> stray =
        new ConsumerRecord<>(topics.logs().name(), 0, 0, "p/job", new byte[] {0, 127, 0, 0, 0});
    Connection noCopy =
        new Connection(
            part.bootstrap(), part.registry().toString(), "absent", Map.of("max.retries", "0"));
    saveCopy(topics.logs());

    assertThat(new RecordDecoder<>(topics.logs(), part.registry()).valueOf(stray)).isNull();
    assertThatThrownBy(() -> new RecordDecoder<>(topics.logs(), noCopy.registry()).valueOf(stray))
        .isInstanceOf(UnreachableException.class);
  }

  private int saveCopy(Topic<?> topic) {
    int id = ValueWriter.register(scheduler.registry(), topic).schemaId();
    scheduler.registry().saveCopy();
    return id;
  }

  /** A status under an id that only the registry knows. */
  private byte[] stray(StatusWriter writer) {
    String schema = topics.status().schema().toString().replaceFirst("\\{", "{\"stray\":true,");
    int id = scheduler.registry().register(topics.prefix() + "-elsewhere", schema);
    return ByteBuffer.wrap(writer.status.clone()).putInt(1, id).array();
  }
}
