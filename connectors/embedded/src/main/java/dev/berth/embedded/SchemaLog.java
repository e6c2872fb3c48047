package dev.berth.embedded;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The compacted topic that the dev registry is kept in, with a record for each version. */
final class SchemaLog implements AutoCloseable {
  /** The stored form, as JSON. */
  record Version(String subject, int version, int id, String schema) {}

  private static final TopicPartition PARTITION = new TopicPartition("_berth_schemas", 0);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final String bootstrap;
  private final Map<String, Object> config = new HashMap<>();
  private final KafkaProducer<String, String> producer;

  SchemaLog(String bootstrap, Map<String, String> overrides) {
    this.bootstrap = bootstrap;
    config.put("bootstrap.servers", bootstrap);
    config.put("default.api.timeout.ms", (int) TIMEOUT.toMillis());
    config.put("retry.backoff.ms", 20);
    config.put("linger.ms", 0);
    // Writing a version twice is harmless, and a producer id is slow to get from a new broker.
    config.put("enable.idempotence", false);
    config.put("fetch.max.wait.ms", 10);
    config.put("enable.metrics.push", false);
    config.putAll(overrides);
    producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  /** Creates the topic if it is missing, and returns what it holds. */
  List<Version> open() {
    NewTopic topic =
        new NewTopic(PARTITION.topic(), 1, (short) 1).configs(Map.of("cleanup.policy", "compact"));
    try (Admin admin = Admin.create(config)) {
      await(admin.createTopics(List.of(topic)).all());
      return List.of();
    } catch (UnreachableException e) {
      if (e.getCause() instanceof TopicExistsException) {
        return readAll();
      }
      throw e;
    }
  }

  private List<Version> readAll() {
    List<Version> versions = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions = List.of(PARTITION);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long end = consumer.endOffsets(partitions).getOrDefault(PARTITION, 0L);
      long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
      while (consumer.position(PARTITION) < end) {
        if (System.nanoTime() - deadlineNs > 0) {
          throw new IOException("timed out");
        }
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
          versions.add(JSON.readValue(record.value(), Version.class));
        }
      }
      return versions;
    } catch (IOException | KafkaException e) {
      throw failure(e);
    }
  }

  /** Returns once the broker has the version. */
  void append(Version version) {
    String key = version.subject() + "/" + version.version();
    String value = JSON.valueToTree(version).toString();
    await(producer.send(new ProducerRecord<>(PARTITION.topic(), key, value)));
  }

  private void await(Future<?> result) {
    try {
      result.get();
    } catch (ExecutionException e) {
      throw failure(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(e);
    }
  }

  private UnreachableException failure(Throwable cause) {
    return new UnreachableException(
        "the schema registry cannot use its topic %s on Kafka at %s: %s"
            .formatted(PARTITION.topic(), bootstrap, SetupException.causeOf(cause)),
        cause);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
