package dev.berth.schemas.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;

/**
 * Writes values in the Confluent wire format: a zero byte, the schema's id in four bytes, and the
 * Avro encoding. Writing never calls the registry, and any thread may do it.
 */
public final class ValueWriter<T extends SpecificRecord> {
  private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

  private final DatumWriter<T> writer;
  private final int schemaId;
  private final byte[] prefix;

  /** For a schema whose id is already known. */
  public ValueWriter(Topic<T> topic, int schemaId) {
    this.writer = new SpecificDatumWriter<>(topic.schema(), AvroModel.get());
    this.schemaId = schemaId;
    this.prefix = ByteBuffer.allocate(1 + Integer.BYTES).put((byte) 0).putInt(schemaId).array();
  }

  /** Asks the registry for the schema's id, and registers the schema if it has none. */
  public static <T extends SpecificRecord> ValueWriter<T> register(
      SchemaSource registry, Topic<T> topic) {
    return new ValueWriter<>(topic, registry.register(topic.subject(), topic.schema().toString()));
  }

  public int schemaId() {
    return schemaId;
  }

  public byte[] write(T value) {
    Scratch scratch = SCRATCH.get();
    boolean written = false;
    try {
      scratch.bytes.reset();
      scratch.encoder.writeFixed(prefix);
      writer.write(value, scratch.encoder);
      scratch.encoder.flush();
      written = true;
      return scratch.bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (!written) {
        // The encoder still holds part of the value, which must not begin the next one.
        SCRATCH.remove();
      }
    }
  }

  private static final class Scratch {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream(1024);
    final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
  }
}
