package dev.berth.schemas.state;

import dev.berth.avro.state.StoredEntry;
import dev.berth.schemas.wire.AvroModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.message.BadHeaderException;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.MissingSchemaException;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's stored values, in Avro's single-object encoding. Each names its writer's schema
 * by a fingerprint, which is its version. The schema of every format ships beside this class as
 * 2.avsc, 3.avsc and so on, so restoring needs no registry. An instance serves one thread.
 */
public final class StateCodec {
  static final int FIRST_FORMAT = 2;

  /** Avro's own encoder of such messages writes byte by byte, with no buffer. */
  private static final byte[] HEADER =
      ByteBuffer.allocate(2 + Long.BYTES)
          .put((byte) 0xC3)
          .put((byte) 1)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(SchemaNormalization.parsingFingerprint64(StoredEntry.getClassSchema()))
          .array();

  private static final BinaryMessageDecoder<StoredEntry> DECODER =
      new BinaryMessageDecoder<>(AvroModel.get(), StoredEntry.getClassSchema());

  static {
    formats().forEach(DECODER::addSchema);
  }

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(buffer, null);

  static List<Schema> formats() {
    List<Schema> schemas = new ArrayList<>();
    while (true) {
      String name = FIRST_FORMAT + schemas.size() + ".avsc";
      try (InputStream file = StateCodec.class.getResourceAsStream(name)) {
        if (file == null) {
          return schemas;
        }
        schemas.add(new Schema.Parser().parse(file));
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
    try {
      return DECODER.decode(ByteBuffer.wrap(bytes));
    } catch (BadHeaderException | MissingSchemaException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
