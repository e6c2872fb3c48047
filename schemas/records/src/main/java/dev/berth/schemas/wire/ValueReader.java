package dev.berth.schemas.wire;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads values in the Confluent wire format, written with any schema compatible with ours.
 *
 * <p>{@link #read} never blocks and never throws, whatever the bytes: it uses the schemas learnt so
 * far, and reports any other as unseen. The methods that take a registry do block, and may be
 * called from other threads meanwhile.
 */
public final class ValueReader<T extends SpecificRecord> {
  /**
   * A header in which Confluent's serializers can put the schema's id, leaving the value bare.
   * Their readers prefer it to the prefix, so it must never be copied to a record with another
   * value.
   */
  public static final String SCHEMA_ID_HEADER = "__value_schema_id";

  /** An id that the registry lacks may be given out later, so that answer is kept only briefly. */
  private static final long MISSING_NS = TimeUnit.SECONDS.toNanos(5);

  private static final int MAX_MISSING = 10_000;

  private record Missing(String reason, long sinceNs) {}

  private final Schema schema;
  private final List<String> subjects;
  private final Map<SchemaId, WriterSchema<T>> known = new ConcurrentHashMap<>();
  private final Map<SchemaId, Missing> missing = new ConcurrentHashMap<>();

  public ValueReader(Topic<T> topic) {
    this(List.of(topic));
  }

  /** A reader for several topics that hold the same record. */
  public ValueReader(List<Topic<T>> topics) {
    this.schema = topics.get(0).schema();
    this.subjects = topics.stream().map(Topic::subject).toList();
  }

  /** Reads a value, given the record's {@link #SCHEMA_ID_HEADER} if it has one. */
  public Decoded<T> read(byte @Nullable [] value, byte @Nullable [] header) {
    if (value == null) {
      return new Decoded.Malformed<>("expected a value, found null");
    }
    ByteBuffer payload = ByteBuffer.wrap(value);
    SchemaId id = takeId(header == null ? payload : ByteBuffer.wrap(header));
    if (id == null) {
      return new Decoded.Malformed<>(
          "expected the Confluent wire format (a zero byte, then a 4-byte schema id) in the "
              + (header == null ? "value" : SCHEMA_ID_HEADER + " header"));
    }
    WriterSchema<T> writer = known.get(id);
    if (writer == null) {
      Missing absent = missing.get(id);
      return absent != null && System.nanoTime() - absent.sinceNs() < MISSING_NS
          ? new Decoded.Malformed<>(absent.reason())
          : new Decoded.Unseen<>(id);
    }
    try {
      return writer.read(new BoundedDecoder(payload));
    } catch (IOException | RuntimeException e) {
      return new Decoded.Malformed<>(
          "not a %s of schema %s: %.200s"
              .formatted(schema.getName(), id, SetupException.causeOf(e)));
    }
  }

  /**
   * Reads a value, looking its schema up if need be, so the answer is never unseen.
   *
   * @throws SetupException if the registry does not answer
   */
  public Decoded<T> read(byte @Nullable [] value, byte @Nullable [] header, SchemaSource registry) {
    Decoded<T> decoded = read(value, header);
    while (decoded instanceof Decoded.Unseen<T> unseen) {
      lookUp(unseen.id(), registry);
      decoded = read(value, header);
    }
    return decoded;
  }

  /**
   * Settles an unseen id: its values then read as values or, if there is none, as malformed.
   *
   * @throws SetupException if the registry does not answer, which settles nothing
   */
  public void lookUp(SchemaId id, SchemaSource registry) {
    Optional<String> text = registry.schema(id, subjects);
    if (text.isPresent()) {
      learn(id, text.get());
    } else {
      giveUp(id, "the registry has no schema with id " + id);
    }
  }

  /** Makes the values with an unseen id read as malformed, for the next few seconds. */
  public void giveUp(SchemaId id, String reason) {
    if (missing.size() >= MAX_MISSING) {
      missing.clear();
    }
    missing.put(id, new Missing(reason, System.nanoTime()));
  }

  /** Learns every schema registered for the topic so far. */
  public void preload(Topic<T> topic, SchemaSource registry) {
    registry.schemas(topic.subject()).forEach(this::learn);
  }

  /** Learns a schema from its JSON. One that cannot be used makes its values malformed. */
  public void learn(SchemaId id, String schemaJson) {
    known.computeIfAbsent(id, unused -> WriterSchema.resolve(id, schemaJson, schema));
  }

  public boolean knows(SchemaId id) {
    return known.containsKey(id);
  }

  /** The schema that a value names, or null if it names none. */
  public static @Nullable SchemaId schemaIdOf(byte @Nullable [] value, byte @Nullable [] header) {
    return value == null ? null : takeId(ByteBuffer.wrap(header == null ? value : header));
  }

  private static @Nullable SchemaId takeId(ByteBuffer bytes) {
    int version = bytes.hasRemaining() ? bytes.get() : -1;
    if (version == 0 && bytes.remaining() >= Integer.BYTES) {
      return SchemaId.of(bytes.getInt());
    }
    if (version == 1 && bytes.remaining() >= 2 * Long.BYTES) {
      return SchemaId.of(new UUID(bytes.getLong(), bytes.getLong()));
    }
    return null;
  }
}
