package dev.berth.kafka;

import dev.berth.avro.Status;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueWriter;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes to a topic of status records, and waits for each. */
final class StatusWriter implements AutoCloseable {
  final Producer<String, byte[]> producer;
  private final Topic<Status> topic;
  final byte[] status;

  StatusWriter(Connection connection, Topic<Status> topic, Map<String, Object> settings) {
    this.topic = topic;
    Map<String, Object> config = connection.kafkaSettings();
    config.putAll(settings);
    producer = new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer());
    status =
        ValueWriter.register(connection.registry(), topic)
            .write(Status.newBuilder().setPool("p").setSequence(1).setTimeMs(1).build());
  }

  void write(int partition, String key) {
    write(partition, key, status);
  }

  void write(int partition, String key, byte[] value) {
    Futures.join(producer.send(new ProducerRecord<>(topic.name(), partition, key, value)));
  }

  @Override
  public void close() {
    producer.close();
  }
}
