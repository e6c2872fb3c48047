package dev.berth.schemas.wire;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.FastReaderBuilder;

/** A producer's schema, resolved against ours once so that each value is read in one walk. */
interface WriterSchema<T> {
  /** Far above any of our schemas. They keep a few bytes from costing much stack or time. */
  int MAX_DEPTH = 64;

  int MAX_TYPES = 10_000;

  Decoded<T> read(BoundedDecoder decoder) throws IOException;

  static <T> WriterSchema<T> resolve(SchemaId id, String json, Schema ours) {
    try {
      Schema theirs = new Schema.Parser().setValidateDefaults(false).parse(json);
      // Avro itself ignores the name, and would read any record as one of nothing but defaults.
      if (!theirs.getName().equals(ours.getName())) {
        throw new IOException("it describes " + theirs.getName());
      }
      countTypes(theirs, 0, 0);
      DatumReader<T> reader =
          new FastReaderBuilder(AvroModel.get()).createDatumReader(theirs, ours);
      return decoder -> {
        T value = reader.read(null, decoder);
        decoder.expectEnd();
        return new Decoded.Value<>(value);
      };
    } catch (IOException | RuntimeException | StackOverflowError e) {
      String reason =
          "schema %s cannot be read as a %s: %.200s"
              .formatted(id, ours.getName(), SetupException.causeOf(e));
      return decoder -> new Decoded.Malformed<>(reason);
    }
  }

  /** Counts a named type at each use, as reading does. */
  private static int countTypes(Schema schema, int depth, int before) throws IOException {
    if (depth > MAX_DEPTH || before > MAX_TYPES) {
      throw new IOException("it is recursive, or nests too many types");
    }
    List<Schema> parts =
        switch (schema.getType()) {
          case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
          case UNION -> schema.getTypes();
          case ARRAY -> List.of(schema.getElementType());
          case MAP -> List.of(schema.getValueType());
          default -> List.of();
        };
    int count = before + 1;
    for (Schema part : parts) {
      count = countTypes(part, depth + 1, count);
    }
    return count;
  }
}
