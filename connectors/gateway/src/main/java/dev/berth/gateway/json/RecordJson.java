package dev.berth.gateway.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Avro records as the HTTP API writes them: the schema's field names, enums as lower-case codes,
 * bytes in Base64, and null fields left out. Reading skips unknown fields and takes an unknown code
 * for the enum's default, so a client may be older than its gateway.
 */
public final class RecordJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private RecordJson() {}

  public static ObjectNode toJson(IndexedRecord record) {
    ObjectNode json = NODES.objectNode();
    for (Schema.Field field : record.getSchema().getFields()) {
      Object value = record.get(field.pos());
      if (value != null) {
        json.set(field.name(), write(value));
      }
    }
    return json;
  }

  public static ArrayNode toJson(Collection<? extends IndexedRecord> records) {
    ArrayNode json = NODES.arrayNode();
    records.forEach(record -> json.add(toJson(record)));
    return json;
  }

  public static <T extends SpecificRecord> T fromJson(JsonNode json, Class<T> type) {
    SpecificData model = SpecificData.getForClass(type);
    return type.cast(readRecord(json, model.getSchema(type), model));
  }

  /** The one branch of a nullable type that is not null; any other type as it is. */
  public static Schema withoutNull(Schema schema) {
    return schema.isUnion()
        ? schema.getTypes().stream().filter(type -> !type.isNullable()).findFirst().orElseThrow()
        : schema;
  }

  private static JsonNode write(Object value) {
    if (value instanceof IndexedRecord record) {
      return toJson(record);
    } else if (value instanceof Enum<?> constant) {
      return NODES.textNode(Codes.of(constant));
    } else if (value instanceof Collection<?> items) {
      ArrayNode json = NODES.arrayNode();
      items.forEach(item -> json.add(write(item)));
      return json;
    } else if (value instanceof Map<?, ?> map) {
      Map<String, JsonNode> sorted = new TreeMap<>();
      map.forEach((key, item) -> sorted.put(key.toString(), write(item)));
      return NODES.objectNode().setAll(sorted);
    } else if (value instanceof ByteBuffer bytes) {
      return NODES.textNode(Base64.getEncoder().encodeToString(Specs.bytesOf(bytes)));
    } else if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    } else if (value instanceof Double fraction) {
      return NODES.numberNode(fraction);
    } else if (value instanceof Number whole) {
      return NODES.numberNode(whole.longValue());
    }
    return NODES.textNode(value.toString());
  }

  private static IndexedRecord readRecord(JsonNode json, Schema schema, SpecificData model) {
    IndexedRecord record = (IndexedRecord) model.newRecord(null, schema);
    for (Schema.Field field : schema.getFields()) {
      record.put(field.pos(), readField(json.path(field.name()), field, model));
    }
    return record;
  }

  private static @Nullable Object readField(JsonNode json, Schema.Field field, SpecificData model) {
    if (!json.isMissingNode() && !json.isNull()) {
      return read(json, withoutNull(field.schema()), model);
    } else if (field.schema().isNullable()) {
      return null;
    } else if (field.hasDefaultValue()) {
      return model.deepCopy(field.schema(), model.getDefaultValue(field));
    }
    throw new IllegalArgumentException("expected the field " + field.name() + ", found none");
  }

  private static Object read(JsonNode json, Schema schema, SpecificData model) {
    return switch (schema.getType()) {
      case RECORD -> readRecord(json, schema, model);
      case ENUM -> {
        String symbol = json.asText().toUpperCase(Locale.ROOT).replace('-', '_');
        yield model.createEnum(
            schema.hasEnumSymbol(symbol) ? symbol : schema.getEnumDefault(), schema);
      }
      case ARRAY -> {
        List<Object> items = new ArrayList<>();
        json.forEach(item -> items.add(read(item, schema.getElementType(), model)));
        yield items;
      }
      case MAP -> {
        Map<String, Object> map = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
          map.put(entry.getKey(), read(entry.getValue(), schema.getValueType(), model));
        }
        yield map;
      }
      case STRING -> json.asText();
      case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(json.asText()));
      case BOOLEAN -> json.asBoolean();
      case INT -> json.asInt();
      case LONG -> json.asLong();
      case DOUBLE -> json.asDouble();
      default -> throw new IllegalArgumentException("the API has no values of type " + schema);
    };
  }
}
