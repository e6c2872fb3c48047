package dev.berth.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.embedded.SharedKafka;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Partitions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionTest {
  @TempDir Path directory;

  @Test
  void flagsWinOverTheFileWhoseSecretsStayHidden() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("berth.properties"),
            """
            bootstrap.servers=in-file:9092
            schema.registry.url=https://ana:hunter2@registry/v7
            basic.auth.user.info=ana:hunter2
            berth.prefix=team
            ssl.key.password=hunter2
            """);

    Connection connection = Connection.of("flag:9092", null, null, file);

    assertThat(connection)
        .hasToString("Kafka at flag:9092, registry at https://registry/v7, prefix team");
    assertThat(connection.kafkaSettings())
        .isEqualTo(
            Map.of(
                "bootstrap.servers", "flag:9092",
                "ssl.key.password", "hunter2",
                "producer.acks", "all"));
  }

  @Test
  void noSettingMakesAProducerClaimWhatTheBrokerHasNotConfirmed() {
    String topic = Fixture.installed(1).topics().logs().name();
    for (String scope : List.of("", "producer.")) {
      Connection careless =
          with(
              Map.of(
                  scope + "acks", "0",
                  scope + "enable.idempotence", "false",
                  scope + "retries", "0",
                  scope + "max.in.flight.requests.per.connection", "6"));

      try (Producer<String, byte[]> producer = careless.producer(Map.of())) {
        // Only the broker's answer can give an offset.
        assertThat(Futures.join(producer.send(new ProducerRecord<>(topic, null))).hasOffset())
            .isTrue();
      }
      assertThat(careless.kafkaSettings()).isEqualTo(with(Map.of()).kafkaSettings());
    }
  }

  @Test
  void noSettingMakesKafkaStreamsReadAbortedRecordsOrCreateTopics() {
    for (String scope : List.of("", "consumer.", "main.consumer.", "restore.consumer.")) {
      Connection careless =
          with(
              Map.of(
                  scope + "isolation.level", "read_uncommitted",
                  scope + "allow.auto.create.topics", "true"));

      assertThat(careless.kafkaSettings()).isEqualTo(with(Map.of()).kafkaSettings());
    }
  }

  @Test
  void aMisspeltKeyOfBerthsIsRefusedAndAnyPartsOwnIsNot() {
    assertThatThrownBy(() -> with(Map.of("berth.polo", "gpu")))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("berth.polo", "nearest known key is \"berth.pool\"");
    assertThat(
            with(Map.of("berth.pool", "gpu", "berth.timeout", "5s", "topic.segment.ms", "60000 "))
                .topicSettings())
        .isEqualTo(Map.of("segment.ms", "60000"));
  }

  @Test
  void whatIsMissingOrWrongIsNamed() {
    assertThatThrownBy(() -> Connection.of("kafka:9092", null, null, null))
        .hasMessageContaining("give --registry");
    assertThatThrownBy(() -> Connection.of(null, null, null, directory.resolve("absent")))
        .hasMessageEndingWith("absent does not exist");
    assertThatThrownBy(() -> new Connection("kafka", "http://registry", "berth"))
        .hasMessageContaining("HOST:PORT");
    assertThatThrownBy(() -> with(Map.of("producer.linger.ms", "soon")).producer(Map.of()))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("linger.ms", "soon");
  }

  @Test
  void aBrokenLoginSettingIsNotQuoted() {
    Connection connection =
        with(
            Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", "Module required username=ana password=my hunter2;"));

    assertThatThrownBy(connection::checkReachable)
        .hasMessageStartingWith("sasl.jaas.config")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void aBrokerThatIsNotThereIsOneLine() throws IOException {
    // Bound but not listening, so that nothing else can take the port meanwhile.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String address = "127.0.0.1:" + closed.getLocalPort();

      assertThatThrownBy(new Connection(address, SharedKafka.registry(), "berth")::checkReachable)
          .isInstanceOf(UnreachableException.class)
          .hasMessageStartingWith("cannot reach Kafka at " + address + " (Connection refused)");
      new Connection(address + "," + SharedKafka.bootstrap(), SharedKafka.registry(), "berth")
          .checkReachable();
    }
  }

  @Test
  void partitionsAreKafkasOwn() {
    Random random = new Random(1);
    for (int length = 0; length < 300; length++) {
      StringBuilder name = new StringBuilder();
      random.ints(length % 20, 1, 0x800).forEach(name::appendCodePoint);
      int count = 1 + random.nextInt(1000);

      assertThat(Partitions.ofPool(name.toString(), count))
          .isEqualTo(Utils.toPositive(Utils.murmur2(name.toString().getBytes(UTF_8))) % count);
    }
  }

  private static Connection with(Map<String, String> settings) {
    return new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), "berth", settings);
  }
}
