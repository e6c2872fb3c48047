package dev.berth.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.wire.SchemaId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What the topic with the copy of the schemas held when it was read. A record's key is {@code
 * SUBJECT/ID}, and its value the schema as JSON, so reading it takes no registry.
 */
record SchemasCopy(Map<Key, String> schemas) {
  static final SchemasCopy EMPTY = new SchemasCopy(Map.of());

  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern KEY = Pattern.compile("(.+)/(\\d{1,10})");

  record Key(String subject, SchemaId id) {
    @Override
    public String toString() {
      return subject + "/" + id;
    }
  }

  Optional<String> schema(SchemaId id) {
    return schemas.entrySet().stream()
        .filter(each -> each.getKey().id().equals(id))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  Optional<Map<SchemaId, String>> versions(String subject) {
    Map<SchemaId, String> versions = new LinkedHashMap<>();
    schemas.forEach(
        (key, json) -> {
          if (key.subject().equals(subject)) {
            versions.put(key.id(), json);
          }
        });
    return versions.isEmpty() ? Optional.empty() : Optional.of(versions);
  }

  /** The id of any version that encodes alike, since a registry may rewrite a schema's text. */
  Optional<Integer> id(String subject, String schemaJson) {
    String wanted = encoding(schemaJson);
    return versions(subject).orElse(Map.of()).entrySet().stream()
        .filter(each -> encoding(each.getValue()).equals(wanted))
        .map(each -> each.getKey().number())
        .max(Integer::compare);
  }

  private static String encoding(String schemaJson) {
    try {
      return SchemaNormalization.toParsingForm(
          new Schema.Parser().setValidateDefaults(false).parse(schemaJson));
    } catch (RuntimeException | StackOverflowError e) {
      return schemaJson;
    }
  }

  /** Throws a {@code SetupException} if the topic is missing or may not be read. */
  static SchemasCopy read(Connection connection) {
    connection.checkListening();
    TopicPartition partition = new TopicPartition(connection.topics().schemasCopy(), 0);
    Consumer<String, byte[]> consumer = connection.consumer(Map.of());
    try {
      if (consumer.partitionsFor(partition.topic(), TIMEOUT).isEmpty()) {
        throw Failures.missingTopic(connection.bootstrap(), partition.topic());
      }
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long end = consumer.endOffsets(List.of(partition), TIMEOUT).getOrDefault(partition, 0L);
      long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
      Map<Key, String> schemas = new LinkedHashMap<>();
      while (consumer.position(partition, TIMEOUT) < end) {
        if (System.nanoTime() - deadlineNs > 0) {
          throw new TimeoutException("could not read " + partition.topic() + " to its end");
        }
        consumer.poll(Duration.ofMillis(200)).forEach(record -> apply(record, schemas));
      }
      return new SchemasCopy(schemas);
    } catch (KafkaException e) {
      throw connection.explain(e);
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private static void apply(ConsumerRecord<String, byte[]> record, Map<Key, String> schemas) {
    Matcher parts = KEY.matcher(Objects.requireNonNullElse(record.key(), ""));
    if (parts.matches() && Long.parseLong(parts.group(2)) <= Integer.MAX_VALUE) {
      Key key = new Key(parts.group(1), SchemaId.of(Integer.parseInt(parts.group(2))));
      schemas.compute(
          key, (same, old) -> record.value() == null ? null : new String(record.value(), UTF_8));
    }
  }

  /** Writes what it takes to turn the topic from this into another. */
  void changeTo(SchemasCopy wanted, Connection connection) {
    if (equals(wanted)) {
      return;
    }
    String topic = connection.topics().schemasCopy();
    List<ProducerRecord<String, byte[]>> changes = new ArrayList<>();
    schemas.keySet().stream()
        .filter(key -> !wanted.schemas.containsKey(key))
        .forEach(key -> changes.add(new ProducerRecord<>(topic, 0, key.toString(), null)));
    wanted.schemas.forEach(
        (key, json) -> {
          if (!json.equals(schemas.get(key))) {
            changes.add(new ProducerRecord<>(topic, 0, key.toString(), json.getBytes(UTF_8)));
          }
        });
    Producer<String, byte[]> producer = connection.producer(Map.of());
    try {
      for (Future<?> sent : changes.stream().map(producer::send).toList()) {
        Failures.await(connection, sent);
      }
    } catch (KafkaException e) {
      throw connection.explain(e);
    } finally {
      producer.close(Duration.ZERO);
    }
  }
}
