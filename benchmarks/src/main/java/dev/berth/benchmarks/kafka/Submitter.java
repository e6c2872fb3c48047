package dev.berth.benchmarks.kafka;

import dev.berth.avro.Command;
import dev.berth.benchmarks.load.LoadCommands;
import dev.berth.kafka.Connection;
import dev.berth.schemas.wire.ValueWriter;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends submissions that were encoded beforehand, so that making load takes little of the CPU. */
final class Submitter implements AutoCloseable {
  private final String topic;
  private final List<byte[]> values;
  private final Producer<String, byte[]> producer;

  Submitter(Connection connection, List<Command> submissions, Map<String, ?> tuning) {
    var writer = ValueWriter.register(connection.registry(), connection.topics().submissions());
    this.topic = connection.topics().submissions().name();
    this.values = submissions.stream().map(writer::write).toList();
    this.producer = connection.producer(tuning);
    // Fetches the topic's metadata, which the first send would otherwise wait for.
    producer.partitionsFor(topic);
  }

  void send(int number) {
    var unused = producer.send(new ProducerRecord<>(topic, LoadCommands.POOL, values.get(number)));
  }

  void sendAll() {
    for (int number = 0; number < values.size(); number++) {
      send(number);
    }
    producer.flush();
  }

  @Override
  public void close() {
    producer.close();
  }
}
