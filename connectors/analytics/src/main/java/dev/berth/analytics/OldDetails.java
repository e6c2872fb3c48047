package dev.berth.analytics;

import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.berth.schemas.spec.Codes;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.duckdb.DuckDBAppender;

/**
 * Format 1 spelt the enums in an event's detail as Avro does, such as NO_ROOM. The schema tells
 * them from users' text, which may look the same.
 */
final class OldDetails {
  private static final int PAGE = 50_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Spaces the JSON as Avro does. */
  private static final ObjectWriter WRITER =
      JSON.writer(
          new DefaultPrettyPrinter(
                  Separators.createDefaultInstance()
                      .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                      .withObjectEntrySpacing(Separators.Spacing.AFTER)
                      .withArrayValueSpacing(Separators.Spacing.AFTER)
                      .withObjectEmptySeparator("")
                      .withArrayEmptySeparator(""))
              .withObjectIndenter(null)
              .withArrayIndenter(null));

  private record Row(long id, String detail) {}

  private OldDetails() {}

  /** Rewrites the stored events, inside the caller's transaction. */
  static void respell(Database database) throws SQLException, IOException {
    database.execute("CREATE TEMP TABLE respelt (id BIGINT, detail VARCHAR)");
    long last = database.number("SELECT coalesce(max(rowid), -1) FROM events");
    try (DuckDBAppender respelt = database.appendToTemporary("respelt")) {
      for (long from = 0; from <= last; from += PAGE) {
        for (Map.Entry<String, Schema> kind : EventRow.schemasByKind().entrySet()) {
          for (Row row : rows(database, kind.getKey(), from)) {
            String detail =
                WRITER.writeValueAsString(withCodes(JSON.readTree(row.detail()), kind.getValue()));
            if (!detail.equals(row.detail())) {
              respelt.beginRow().append(row.id()).append(detail).endRow();
            }
          }
        }
      }
    }
    database.execute(
        """
        UPDATE events SET detail = respelt.detail FROM respelt WHERE events.rowid = respelt.id;
        DROP TABLE respelt
        """);
  }

  private static List<Row> rows(Database database, String kind, long from) throws SQLException {
    return database.query(
        "SELECT rowid, detail FROM events WHERE kind = ? AND rowid >= ? AND rowid < ?",
        row -> new Row(row.getLong(1), row.getString(2)),
        kind,
        from,
        from + PAGE);
  }

  private static JsonNode withCodes(JsonNode json, Schema type) {
    switch (json.isNull() ? Schema.Type.NULL : type.getType()) {
      case ENUM -> {
        return TextNode.valueOf(Codes.ofSymbol(json.asText()));
      }
      case UNION -> {
        return withCodes(json, type.getTypes().get(type.getTypes().get(0).isNullable() ? 1 : 0));
      }
      case ARRAY -> {
        for (int i = 0; i < json.size(); i++) {
          ((ArrayNode) json).set(i, withCodes(json.get(i), type.getElementType()));
        }
      }
      case MAP, RECORD -> {
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
          Schema inner =
              type.getType() == Schema.Type.MAP
                  ? type.getValueType()
                  : type.getField(entry.getKey()).schema();
          entry.setValue(withCodes(entry.getValue(), inner));
        }
      }
      default -> {}
    }
    return json;
  }
}
