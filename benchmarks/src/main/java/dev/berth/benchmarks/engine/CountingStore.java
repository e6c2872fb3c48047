package dev.berth.benchmarks.engine;

import dev.berth.engine.io.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A store that counts what is written. */
final class CountingStore implements Store {
  private final Map<String, byte[]> entries = new HashMap<>();
  private final boolean keeps;
  private long writes;
  private long bytesWritten;

  /** Whether to hold the entries. A real store's are on disk, so they do not belong in the heap. */
  CountingStore(boolean keeps) {
    this.keeps = keeps;
  }

  @Override
  public byte @Nullable [] get(String key) {
    return entries.get(key);
  }

  @Override
  public void put(String key, byte[] value) {
    writes++;
    bytesWritten += key.length() + value.length;
    if (keeps) {
      entries.put(key, value);
    }
  }

  @Override
  public void delete(String key) {
    writes++;
    entries.remove(key);
  }

  @Override
  public void forEach(BiConsumer<String, byte[]> visitor) {
    entries.forEach(visitor);
  }

  long writes() {
    return writes;
  }

  long bytesWritten() {
    return bytesWritten;
  }

  long bytesHeld() {
    return entries.entrySet().stream()
        .mapToLong(entry -> (long) entry.getKey().length() + entry.getValue().length)
        .sum();
  }
}
