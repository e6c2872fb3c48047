package dev.berth.engine.io;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One pool's view of a state store. */
public interface Store {
  byte @Nullable [] get(String key);

  void put(String key, byte[] value);

  void delete(String key);

  /** Visits every entry, in any order. */
  void forEach(BiConsumer<String, byte[]> visitor);
}
