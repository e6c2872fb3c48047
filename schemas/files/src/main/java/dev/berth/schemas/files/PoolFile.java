package dev.berth.schemas.files;

import dev.berth.avro.PoolSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pool's configuration as its file gives it; {@code pool} is the file's {@code name}. */
public record PoolFile(@Nullable String pool, PoolSpec spec) implements SpecFile {
  /** Reads and checks a pool's settings, with or without {@code kind: pool}. */
  public static PoolFile from(Value document) {
    return PoolReader.read(document);
  }

  @Override
  public Map<String, Object> toTree() {
    Map<String, Object> tree = new LinkedHashMap<>();
    tree.put("kind", "pool");
    if (pool != null) {
      tree.put("name", pool);
    }
    tree.putAll(PoolNotation.of(spec));
    return tree;
  }
}
