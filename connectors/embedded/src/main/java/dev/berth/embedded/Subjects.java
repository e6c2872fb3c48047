package dev.berth.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.embedded.SchemaLog.Version;
import dev.berth.schemas.SetupException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;

/**
 * What the dev registry knows. As in Confluent's, a schema has one id under every subject, and a
 * new version must be able to read what the one before it wrote.
 */
final class Subjects {
  private final SchemaLog log;
  private final Map<String, List<Version>> versionsBySubject = new TreeMap<>();
  private final Map<String, Integer> idsBySchema = new HashMap<>();

  /** By id and by GUID. */
  private final Map<String, String> schemas = new HashMap<>();

  private int lastId;

  Subjects(SchemaLog log) {
    this.log = log;
    log.open().forEach(this::add);
  }

  static String guid(String schema) {
    return UUID.nameUUIDFromBytes(schema.getBytes(UTF_8)).toString();
  }

  synchronized List<String> names() {
    return List.copyOf(versionsBySubject.keySet());
  }

  synchronized List<Version> versions(String subject) {
    List<Version> versions = versionsBySubject.get(subject);
    if (versions == null) {
      throw new ApiError(40401, "Subject '" + subject + "' not found.");
    }
    return List.copyOf(versions);
  }

  synchronized String schema(String idOrGuid) {
    String schema = schemas.get(idOrGuid);
    if (schema == null) {
      throw new ApiError(40403, "Schema " + idOrGuid + " not found.");
    }
    return schema;
  }

  Version lookUp(String subject, String json) {
    return find(versions(subject), parse(json).toString())
        .orElseThrow(() -> new ApiError(40403, "Schema not found."));
  }

  synchronized Version register(String subject, String json) {
    Schema schema = parse(json);
    String normal = schema.toString();
    List<Version> versions = versionsBySubject.getOrDefault(subject, List.of());
    Optional<Version> existing = find(versions, normal);
    if (existing.isPresent()) {
      return existing.get();
    }
    int number = 1;
    if (!versions.isEmpty()) {
      Version latest = versions.get(versions.size() - 1);
      checkReads(schema, latest);
      number = latest.version() + 1;
    }
    // The id is spent even if the write fails, since the broker may have taken it all the same.
    int id = idsBySchema.computeIfAbsent(normal, unused -> ++lastId);
    Version version = new Version(subject, number, id, normal);
    log.append(version);
    add(version);
    return version;
  }

  private void add(Version version) {
    List<Version> versions =
        versionsBySubject.computeIfAbsent(version.subject(), unused -> new ArrayList<>());
    versions.removeIf(earlier -> earlier.version() == version.version());
    versions.add(version);
    idsBySchema.put(version.schema(), version.id());
    schemas.put(Integer.toString(version.id()), version.schema());
    schemas.put(guid(version.schema()), version.schema());
    lastId = Math.max(lastId, version.id());
  }

  private static Optional<Version> find(List<Version> versions, String schema) {
    return versions.stream().filter(version -> version.schema().equals(schema)).findFirst();
  }

  private static void checkReads(Schema schema, Version latest) {
    List<Incompatibility> faults =
        SchemaCompatibility.checkReaderWriterCompatibility(schema, parse(latest.schema()))
            .getResult()
            .getIncompatibilities();
    if (!faults.isEmpty()) {
      Incompatibility first = faults.get(0);
      throw new ApiError(
          409,
          "The schema cannot read version %d of '%s': %s at %s"
              .formatted(
                  latest.version(), latest.subject(), first.getMessage(), first.getLocation()));
    }
  }

  private static Schema parse(String json) {
    try {
      return new Schema.Parser().parse(json);
    } catch (RuntimeException | StackOverflowError e) {
      throw new ApiError(42201, "Invalid schema: %.200s".formatted(SetupException.causeOf(e)));
    }
  }
}
