package dev.berth.gateway.api;

import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.gateway.json.JsonAnswers;
import dev.berth.gateway.json.RecordJson;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/**
 * Makes /openapi.json from openapi.yaml and the Avro schemas, so that it cannot drift from them.
 */
final class OpenApi {
  private OpenApi() {}

  @SuppressWarnings("unchecked")
  static byte[] document() throws IOException {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(1_000);
    Map<String, Object> document;
    try (InputStream in = OpenApi.class.getResourceAsStream("/dev/berth/gateway/openapi.yaml")) {
      document = new Yaml(new SafeConstructor(options)).load(in);
    }
    var components =
        (Map<String, Map<String, Object>>) document.getOrDefault("components", Map.of());
    Map<String, Object> schemas = components.getOrDefault("schemas", Map.of());
    describe(Reply.getClassSchema(), schemas);
    describe(Event.getClassSchema(), schemas);
    describe(JobOutcome.getClassSchema(), schemas);
    Status.getClassSchema().getFields().forEach(field -> describe(field.schema(), schemas));
    return JsonAnswers.bytes(document);
  }

  /** The JSON schema of an Avro type. Records are added to {@code schemas} and referred to. */
  private static Map<String, Object> describe(Schema nullable, Map<String, Object> schemas) {
    Schema type = RecordJson.withoutNull(nullable);
    return switch (type.getType()) {
      case RECORD -> {
        if (!schemas.containsKey(type.getName())) {
          schemas.put(type.getName(), describeRecord(type, schemas));
        }
        yield Map.of("$ref", "#/components/schemas/" + type.getName());
      }
      case ENUM ->
          Map.of(
              "enum",
              type.getEnumSymbols().stream()
                  .map(symbol -> symbol.toLowerCase(Locale.ROOT).replace('_', '-'))
                  .toList());
      case ARRAY -> Map.of("type", "array", "items", describe(type.getElementType(), schemas));
      case MAP ->
          Map.of("type", "object", "additionalProperties", describe(type.getValueType(), schemas));
      case BYTES -> Map.of("type", "string", "contentEncoding", "base64");
      case INT -> Map.of("type", "integer", "format", "int32");
      case LONG -> Map.of("type", "integer", "format", "int64");
      case DOUBLE -> Map.of("type", "number", "format", "double");
      default -> Map.of("type", type.getType().getName());
    };
  }

  private static Map<String, Object> describeRecord(Schema type, Map<String, Object> schemas) {
    Map<String, Object> properties = new LinkedHashMap<>();
    for (Schema.Field field : type.getFields()) {
      Map<String, Object> property = new LinkedHashMap<>(describe(field.schema(), schemas));
      if (field.doc() != null) {
        property.put("description", field.doc());
      }
      properties.put(field.name(), property);
    }
    List<String> required =
        type.getFields().stream()
            .filter(field -> !field.schema().isNullable())
            .map(Schema.Field::name)
            .toList();
    return Map.of("type", "object", "properties", properties, "required", required);
  }
}
