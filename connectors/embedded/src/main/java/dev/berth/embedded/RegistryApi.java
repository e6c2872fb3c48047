package dev.berth.embedded;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.berth.embedded.SchemaLog.Version;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The routes of Confluent's REST API that its serializers and Berth itself call. */
final class RegistryApi implements HttpHandler {
  private static final int MAX_BODY_BYTES = 512 * 1024;
  private static final Pattern SCHEMA = Pattern.compile("/schemas/(?:ids|guids)/([^/]+)/?");
  private static final Pattern SUBJECT =
      Pattern.compile("/subjects/([^/]+)(/versions(?:/([^/]+))?)?/?");
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Subjects subjects;
  private final RegistryAccountGuard door;

  RegistryApi(Subjects subjects, RegistryAccountGuard door) {
    this.door = door;
    this.subjects = subjects;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      try {
        door.admit(exchange);
        respond(exchange, 200, route(exchange));
      } catch (ApiError e) {
        respond(exchange, e.status(), error(e.code(), e));
      } catch (SetupException e) {
        respond(exchange, 500, error(50001, e));
      }
    }
  }

  private Object route(HttpExchange exchange) throws IOException {
    String method = exchange.getRequestMethod();
    String path = exchange.getRequestURI().getPath();
    Matcher schema = SCHEMA.matcher(path);
    Matcher subject = SUBJECT.matcher(path);
    if (method.equals("GET")) {
      if (path.equals("/subjects")) {
        return subjects.names();
      }
      if (schema.matches()) {
        return Map.of("schema", subjects.schema(schema.group(1)));
      }
      if (subject.matches() && subject.group(2) != null) {
        List<Version> versions = subjects.versions(subject.group(1));
        return subject.group(3) == null
            ? versions.stream().map(Version::version).toList()
            : describe(pick(versions, subject.group(3)));
      }
    } else if (method.equals("POST") && subject.matches() && subject.group(3) == null) {
      String posted = postedSchema(exchange);
      return describe(
          subject.group(2) == null
              ? subjects.lookUp(subject.group(1), posted)
              : subjects.register(subject.group(1), posted));
    }
    throw new ApiError(404, "The dev registry does not have this route.");
  }

  private static Version pick(List<Version> versions, String wanted) {
    if (wanted.equals("latest") || wanted.equals("-1")) {
      return versions.get(versions.size() - 1);
    }
    return versions.stream()
        .filter(version -> wanted.equals(Integer.toString(version.version())))
        .findFirst()
        .orElseThrow(() -> new ApiError(40402, "Version " + wanted + " not found."));
  }

  private static String postedSchema(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw new ApiError(413, "A schema may take at most 512 KiB.");
    }
    JsonNode posted;
    try {
      posted = JSON.readTree(body);
    } catch (JsonProcessingException e) {
      throw new ApiError(400, "The body is not JSON.");
    }
    if (!posted.path("schema").isTextual()
        || !posted.path("schemaType").asText("AVRO").equals("AVRO")) {
      throw new ApiError(42201, "Expected an Avro schema as a string under \"schema\".");
    }
    return posted.path("schema").textValue();
  }

  private static Map<String, Object> describe(Version version) {
    return Map.of(
        "subject", version.subject(),
        "version", version.version(),
        "id", version.id(),
        "guid", Subjects.guid(version.schema()),
        "schemaType", "AVRO",
        "schema", version.schema());
  }

  private static Map<String, Object> error(int code, RuntimeException cause) {
    return Map.of("error_code", code, "message", String.valueOf(cause.getMessage()));
  }

  private static void respond(HttpExchange exchange, int status, Object body) throws IOException {
    byte[] bytes = JSON.writeValueAsBytes(body);
    exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
