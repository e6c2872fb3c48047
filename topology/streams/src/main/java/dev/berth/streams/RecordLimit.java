package dev.berth.streams;

import dev.berth.schemas.wire.ValueWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps answers and status under Kafka's default limit on a record. One that passed it would stop
 * the scheduler, and again after each restart, so its longest texts and lists are cut instead.
 */
final class RecordLimit {
  /** Topics allow at least 1,000,000 bytes, which must also hold the key and the batch's fields. */
  static final int MAX_BYTES = 990_000;

  private static final int FIRST_CUT = 1 << 18;

  private RecordLimit() {}

  static <T extends SpecificRecord> byte[] write(ValueWriter<T> writer, T value) {
    byte[] bytes = writer.write(value);
    for (int longest = FIRST_CUT; bytes.length > MAX_BYTES; longest /= 4) {
      // The engine still uses the original.
      T copy = SpecificData.getForClass(value.getClass()).deepCopy(value.getSchema(), value);
      cut(copy, longest);
      bytes = writer.write(copy);
    }
    return bytes;
  }

  private static @Nullable Object cut(@Nullable Object value, int longest) {
    if (value instanceof String text && text.length() > longest) {
      // A set of ids stays readable if it ends at a comma.
      int comma = text.lastIndexOf(',', longest);
      return text.substring(0, comma > longest / 2 ? comma : longest);
    }
    if (value instanceof List<?> items) {
      return items.stream().limit(longest).map(item -> cut(item, longest)).toList();
    }
    if (value instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
      entries.entrySet().stream()
          .limit(longest)
          .forEach(entry -> kept.put(entry.getKey(), cut(entry.getValue(), longest)));
      return kept;
    }
    if (value instanceof SpecificRecord record) {
      for (Schema.Field field : record.getSchema().getFields()) {
        record.put(field.pos(), cut(record.get(field.pos()), longest));
      }
    }
    return value;
  }
}
