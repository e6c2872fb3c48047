package dev.berth.schemas.state;

import dev.berth.avro.state.StoredEntry;
import dev.berth.schemas.wire.AvroModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.io.FastReaderBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's stored values, in Avro's single-object encoding. Each names its writer's schema
 * by a fingerprint, which is its version. Every released schema ships beside this class as 1.avsc,
 * 2.avsc and so on, so restoring needs no registry. An instance serves one thread.
 */
public final class StateCodec {
  private static final int HEADER_BYTES = 10;
  private static final Map<Long, Schema> RELEASED = loadReleased();
  private static final Map<Long, DatumReader<StoredEntry>> READERS = new ConcurrentHashMap<>();
  private static final byte[] HEADER =
      ByteBuffer.allocate(HEADER_BYTES)
          .order(ByteOrder.LITTLE_ENDIAN)
          .put((byte) 0xC3)
          .put((byte) 0x01)
          .putLong(SchemaNormalization.parsingFingerprint64(StoredEntry.getClassSchema()))
          .array();

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(buffer, null);
  private @Nullable BinaryDecoder decoder;

  private static Map<Long, Schema> loadReleased() {
    Map<Long, Schema> schemas = new HashMap<>();
    for (int version = 1; ; version++) {
      try (InputStream file = StateCodec.class.getResourceAsStream(version + ".avsc")) {
        if (file == null) {
          return Map.copyOf(schemas);
        }
        Schema schema = new Schema.Parser().parse(file);
        schemas.put(SchemaNormalization.parsingFingerprint64(schema), schema);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public byte[] encode(StoredEntry entry) {
    try {
      buffer.reset();
      encoder.writeFixed(HEADER);
      entry.customEncode(encoder);
      encoder.flush();
      return buffer.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns null if no release up to this one wrote such a value. */
  public @Nullable StoredEntry decode(byte[] bytes) {
    if (bytes.length < HEADER_BYTES || bytes[0] != HEADER[0] || bytes[1] != HEADER[1]) {
      return null;
    }
    long fingerprint = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
    Schema writer = RELEASED.get(fingerprint);
    if (writer == null) {
      return null;
    }
    DatumReader<StoredEntry> reader = READERS.computeIfAbsent(fingerprint, f -> readerOf(writer));
    decoder =
        DecoderFactory.get()
            .binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, decoder);
    try {
      return reader.read(null, decoder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DatumReader<StoredEntry> readerOf(Schema writer) {
    try {
      return new FastReaderBuilder(AvroModel.get())
          .createDatumReader(writer, StoredEntry.getClassSchema());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
