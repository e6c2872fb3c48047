package dev.berth.agent.disk;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The agent's records on disk. Each has a {@code version}, which also stands for the plain files
 * beside it. A new field needs no new version; a change that an older agent would misread does.
 */
final class VersionedJson {
  static final int VERSION = 1;

  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private VersionedJson() {}

  static String write(Record record) throws IOException {
    return JSON.writeValueAsString(record) + "\n";
  }

  /** Gives null for a file that is missing or damaged, and refuses one that is too new. */
  static <T extends Record> @Nullable T read(Path file, Class<T> type) throws IOException {
    try {
      JsonNode tree = JSON.readTree(Files.readAllBytes(file));
      int version = tree.path("version").asInt();
      if (version > VERSION) {
        throw new SetupException(
            "%s has format version %d, and this agent reads up to %d; run the newer Berth that wrote it, or use another data directory"
                .formatted(file, version, VERSION));
      }
      return version < 1 ? null : JSON.treeToValue(tree, type);
    } catch (NoSuchFileException | JacksonException e) {
      return null;
    }
  }
}
