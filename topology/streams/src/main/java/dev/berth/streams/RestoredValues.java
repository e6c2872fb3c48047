package dev.berth.streams;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.specific.SpecificRecord;

/** Gives a backup's values of one topic the schema and the id that this release writes there. */
final class RestoredValues<T extends SpecificRecord> {
  private final Topic<T> topic;
  private final Map<SchemaId, String> schemas;
  private final ValueReader<T> reader;
  private final ValueWriter<T> writer;

  /** {@code schemas} has those of the backup, by the time that a value names one. */
  RestoredValues(Topic<T> topic, SchemaSource registry, Map<SchemaId, String> schemas) {
    this.topic = topic;
    this.schemas = schemas;
    this.reader = new ValueReader<>(topic);
    this.writer = ValueWriter.register(registry, topic);
  }

  Topic<T> topic() {
    return topic;
  }

  /**
   * The old schemas are not registered: the new registry could refuse them as incompatible, or take
   * one for its subject's latest.
   */
  byte[] convert(byte[] value) {
    Decoded<T> decoded = reader.read(value, null);
    if (decoded instanceof Decoded.Unseen<T> unseen) {
      reader.learn(unseen.id(), Objects.requireNonNull(schemas.get(unseen.id())));
      decoded = reader.read(value, null);
    }
    if (decoded instanceof Decoded.Malformed<T> malformed) {
      throw new SetupException(
          "this release cannot read a record for %s (%s); restore with the one that wrote the backup"
              .formatted(topic, malformed.reason()));
    }
    return writer.write(((Decoded.Value<T>) decoded).value());
  }
}
