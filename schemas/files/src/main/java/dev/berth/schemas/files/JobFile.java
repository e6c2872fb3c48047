package dev.berth.schemas.files;

import dev.berth.avro.JobSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job as its file gives it. A name or user that the file leaves out is empty. */
public record JobFile(@Nullable String pool, JobSpec spec) implements SpecFile {
  /** Reads and checks a job, or throws a refusal that gives the file, line and key. */
  public static JobFile from(Value document) {
    return JobReader.read(document);
  }

  @Override
  public Map<String, Object> toTree() {
    Map<String, Object> tree = new LinkedHashMap<>(JobNotation.of(spec));
    if (pool != null) {
      tree.put("pool", pool);
    }
    return tree;
  }
}
