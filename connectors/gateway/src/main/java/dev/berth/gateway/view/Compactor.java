package dev.berth.gateway.view;

import java.util.List;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;

/**
 * Shrinks decoded records that will be kept. Most of their size is empty collections, and strings
 * that their neighbours have too, such as a node's name or a command. For one thread.
 */
final class Compactor {
  private final String[] recentStrings = new String[1 << 13];

  void compact(IndexedRecord record) {
    for (int field = record.getSchema().getFields().size() - 1; field >= 0; field--) {
      Object value = record.get(field);
      if (value != null) {
        record.put(field, compacted(value));
      }
    }
  }

  private Object compacted(Object value) {
    if (value instanceof String text) {
      int slot = text.hashCode() & (recentStrings.length - 1);
      if (!text.equals(recentStrings[slot])) {
        recentStrings[slot] = text;
      }
      return recentStrings[slot];
    } else if (value instanceof IndexedRecord record) {
      compact(record);
    } else if (value instanceof List<?> items) {
      return items.isEmpty() ? List.of() : items.stream().map(this::compacted).toList();
    } else if (value instanceof Map<?, ?> map && map.isEmpty()) {
      return Map.of();
    }
    return value;
  }
}
