package dev.berth.streams;

import dev.berth.schemas.SetupException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The entries that a partition keeps beside its pools'. Each begins with its format's version. */
final class OwnEntries {
  private static final byte VERSION = 2;

  private OwnEntries() {}

  /** An entry whose fields take this many bytes. */
  static byte[] create(int bytes, Consumer<ByteBuffer> writeFields) {
    byte[] entry = new byte[1 + bytes];
    writeFields.accept(ByteBuffer.wrap(entry).put(VERSION));
    return entry;
  }

  static int versionOf(byte[] entry) {
    return Byte.toUnsignedInt(entry[0]);
  }

  static ByteBuffer open(byte[] entry) {
    int version = versionOf(entry);
    if (version > VERSION) {
      throw new SetupException(
          "the scheduler's state has format %d, from a newer Berth; run that release or a later one"
              .formatted(version));
    }
    return ByteBuffer.wrap(entry).position(1);
  }
}
