package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.ValueReader;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A record of an input topic, not yet decoded.
 *
 * @param key empty if there is none; it counts only where the value cannot be read
 * @param schemaHeader the only header that is kept
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and too frequent to copy
record InputRecord(
    String topic,
    int partition,
    long offset,
    long timeMs,
    String key,
    byte @Nullable [] schemaHeader,
    byte @Nullable [] value) {

  /** Tells a record from any other of its partition, also after its topic is made again. */
  record Id(String topic, long offset, long timeMs) {}

  /** How far a broker's clock may be ahead of ours before we go by our own. */
  private static final long MAX_SKEW_MS = 5_000;

  /** Longer than any pool's name. */
  private static final int KEY_BYTES = 256;

  static InputRecord of(Record<byte[], byte[]> record, RecordMetadata metadata) {
    byte[] key = Objects.requireNonNullElse(record.key(), new byte[0]);
    Header header = record.headers().lastHeader(ValueReader.SCHEMA_ID_HEADER);
    return new InputRecord(
        metadata.topic(),
        metadata.partition(),
        metadata.offset(),
        record.timestamp(),
        new String(key, 0, Math.min(key.length, KEY_BYTES), UTF_8),
        header == null ? null : header.value(),
        record.value());
  }

  @Nullable SchemaId schemaId() {
    return ValueReader.schemaIdOf(value, schemaHeader);
  }

  boolean isAheadOf(long nowMs) {
    return timeMs > nowMs + MAX_SKEW_MS;
  }

  Id id() {
    return new Id(topic, offset, timeMs);
  }

  int bytes() {
    return (value == null ? 0 : value.length) + (schemaHeader == null ? 0 : schemaHeader.length);
  }

  /** Lets whoever reads a rejection find the record. */
  String place() {
    return "%s partition %d offset %d".formatted(topic, partition, offset);
  }
}
