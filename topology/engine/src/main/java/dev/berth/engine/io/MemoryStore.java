package dev.berth.engine.io;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A store in the heap, for simulations and dry runs. */
public final class MemoryStore implements Store {
  private final Map<String, byte[]> entries = new HashMap<>();

  @Override
  public byte @Nullable [] get(String key) {
    return entries.get(key);
  }

  @Override
  public void put(String key, byte[] value) {
    entries.put(key, value);
  }

  @Override
  public void delete(String key) {
    entries.remove(key);
  }

  @Override
  public void forEach(BiConsumer<String, byte[]> visitor) {
    entries.forEach(visitor);
  }
}
