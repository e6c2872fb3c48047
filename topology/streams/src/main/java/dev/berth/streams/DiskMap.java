package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.engine.io.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** A sorted map in a scratch directory, for more than the heap should hold. */
final class DiskMap implements AutoCloseable {
  private static final long BUFFER_BYTES = 16 << 20;

  private final Options options =
      new Options().setCreateIfMissing(true).setWriteBufferSize(BUFFER_BYTES);
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  private final RocksDB db;

  DiskMap(Path directory) {
    try {
      db = RocksDB.open(options.setAvoidFlushDuringShutdown(true), directory.toString());
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  /** The keys that begin with a prefix, without it. */
  Store section(String prefix) {
    return new Store() {
      @Override
      public byte @Nullable [] get(String key) {
        try {
          return db.get(bytes(key));
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      @Override
      public void put(String key, byte[] value) {
        try {
          db.put(unlogged, bytes(key), value);
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      @Override
      public void delete(String key) {
        try {
          db.delete(unlogged, bytes(key));
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      @Override
      public void forEach(BiConsumer<String, byte[]> visitor) {
        try (RocksIterator entries = db.newIterator()) {
          for (entries.seek(bytes("")); entries.isValid(); entries.next()) {
            String key = new String(entries.key(), UTF_8);
            if (!key.startsWith(prefix)) {
              break;
            }
            visitor.accept(key.substring(prefix.length()), entries.value());
          }
          entries.status();
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      private byte[] bytes(String key) {
        return (prefix + key).getBytes(UTF_8);
      }
    };
  }

  private static UncheckedIOException failure(RocksDBException cause) {
    return new UncheckedIOException(new IOException(cause.getMessage(), cause));
  }

  @Override
  public void close() {
    db.close();
    unlogged.close();
    options.close();
  }
}
