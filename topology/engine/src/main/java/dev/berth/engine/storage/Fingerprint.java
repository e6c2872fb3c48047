package dev.berth.engine.storage;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/**
 * A hash of a command's content, to tell a repeat from another use of its request id. The order of
 * a map does not count, and neither do empty fields, so that adding one to a schema changes
 * nothing.
 */
public final class Fingerprint {
  private static final long PRIME = 0x9E3779B97F4A7C15L;

  private Fingerprint() {}

  public static long of(@Nullable Object value) {
    long hash = 0;
    if (value instanceof String text) {
      for (int i = 0; i < text.length(); i++) {
        hash = (hash + text.charAt(i) + 1) * PRIME;
      }
    } else if (value instanceof ByteBuffer bytes) {
      for (int i = bytes.position(); i < bytes.limit(); i++) {
        hash = mix(hash + Byte.toUnsignedInt(bytes.get(i)) + 1);
      }
    } else if (value instanceof Number number) {
      hash = value instanceof Double real ? Double.doubleToLongBits(real) : number.longValue();
    } else if (value instanceof Boolean flag) {
      hash = flag ? 1 : 0;
    } else if (value instanceof Enum<?> symbol) {
      hash = symbol.name().hashCode();
    } else if (value instanceof SpecificRecordBase record) {
      hash = ofRecord(record);
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        hash += mix(mix(of(entry.getKey())) + of(entry.getValue()));
      }
    } else if (value instanceof Collection<?> items) {
      for (Object item : items) {
        hash = mix(hash + of(item) + 1);
      }
    }
    return hash;
  }

  private static long ofRecord(SpecificRecordBase record) {
    long hash = 1;
    List<Schema.Field> fields = record.getSchema().getFields();
    for (int field = 0; field < fields.size(); field++) {
      Object value = record.get(field);
      // Where a field may be null, false and zero say something.
      long part =
          value == null ? 0 : 2 * of(value) + (fields.get(field).schema().isUnion() ? 1 : 0);
      hash += part == 0 ? 0 : mix(mix(part) + field);
    }
    return hash;
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * PRIME;
    return mixed ^ (mixed >>> 29);
  }
}
