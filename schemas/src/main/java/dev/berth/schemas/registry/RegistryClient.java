package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The part of Confluent's Schema Registry API that Berth needs. It keeps no cache, and any thread
 * may call it.
 *
 * <p>Only a 404 counts as "there is none". No answer, or a server error, is an {@link
 * UnreachableException}; a refusal, such as of the credentials, is a {@link SetupException}.
 */
public final class RegistryClient {
  private final RegistryHttp http;

  public RegistryClient(String urls) {
    this(urls, Map.of());
  }

  /**
   * A client for one base URL, or several separated by commas.
   *
   * @param settings under the names that Confluent's clients use, such as {@code
   *     basic.auth.user.info} and {@code schema.registry.ssl.truststore.location}
   */
  public RegistryClient(String urls, Map<String, String> settings) {
    this.http = new RegistryHttp(new RegistrySettings(urls, settings));
  }

  /** Whether a key of a {@code --config} file is for the registry and not for Kafka. */
  public static boolean isSetting(String key) {
    return key.startsWith(RegistrySettings.PREFIX)
        || key.startsWith("basic.auth.")
        || key.startsWith("bearer.auth.");
  }

  /** The schema's id. It is looked up first, so that read access is enough for a known schema. */
  public int register(String subject, String schemaJson) {
    JsonNode body = JsonNodeFactory.instance.objectNode().put("schema", schemaJson);
    JsonNode id =
        http.post(path(subject), body)
            .or(() -> http.post(path(subject) + "/versions", body))
            .orElseThrow(this::notARegistry)
            .path("id");
    if (!id.isInt()) {
      throw notARegistry();
    }
    return id.intValue();
  }

  /** The schema as JSON. */
  public Optional<String> schema(SchemaId id) {
    if (id.number() < 0) {
      return Optional.empty();
    }
    return http.get((id.guid() == null ? "/schemas/ids/" : "/schemas/guids/") + id)
        .map(this::schemaOf);
  }

  /** Every version of a subject, oldest first. */
  public Map<SchemaId, String> schemas(String subject) {
    Map<SchemaId, String> schemas = new LinkedHashMap<>();
    String versions = path(subject) + "/versions";
    for (JsonNode version : http.get(versions).orElseGet(JsonNodeFactory.instance::arrayNode)) {
      http.get(versions + "/" + version.asInt())
          .ifPresent(found -> schemas.put(SchemaId.of(found.path("id").asInt()), schemaOf(found)));
    }
    return schemas;
  }

  private String schemaOf(JsonNode answer) {
    if (!answer.path("schema").isTextual()) {
      throw notARegistry();
    }
    return answer.path("schema").textValue();
  }

  private SetupException notARegistry() {
    return new SetupException(
        http + " does not answer like a schema registry; check the registry's URL and its path");
  }

  private static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }

  /** The URLs, without credentials. */
  @Override
  public String toString() {
    return http.toString();
  }
}
