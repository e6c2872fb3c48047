package dev.berth.schemas.wire;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What Berth asks of a schema registry. Any thread may ask, and waits for the answer.
 *
 * <p>No answer, or a server error, is an {@link UnreachableException}; a refusal, such as of the
 * credentials, is a {@link SetupException}. Schemas are given as JSON that refers to no other.
 */
public interface SchemaSource {
  /** The schema's id. It is looked up first, so that read access is enough for a known schema. */
  int register(String subject, String schemaJson);

  /**
   * Empty only if the registry says that it has none.
   *
   * @param subjects where it is likely to be, which finds it in another context too
   */
  Optional<String> schema(SchemaId id, List<String> subjects);

  /** Every version of a subject, oldest first. */
  Map<SchemaId, String> schemas(String subject);

  /** Whether the registry itself gives this schema just now. It never throws. */
  boolean serves(SchemaId id);
}
