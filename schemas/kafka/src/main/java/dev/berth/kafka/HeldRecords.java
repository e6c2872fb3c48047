package dev.berth.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Records that wait for their schema, each with the later records of its key in line behind it. */
final class HeldRecords {
  private static final int MAX_RECORDS = 10_000;
  private static final long MAX_BYTES = 16 << 20;

  private final Map<String, Deque<ConsumerRecord<String, byte[]>>> lines = new LinkedHashMap<>();
  private int records;
  private long bytes;

  static String keyOf(ConsumerRecord<String, byte[]> record) {
    return Objects.requireNonNullElse(record.key(), "");
  }

  boolean isEmpty() {
    return lines.isEmpty();
  }

  boolean isFull() {
    return records >= MAX_RECORDS || bytes >= MAX_BYTES;
  }

  List<String> keys() {
    return List.copyOf(lines.keySet());
  }

  @Nullable ConsumerRecord<String, byte[]> first(String key) {
    Deque<ConsumerRecord<String, byte[]>> line = lines.get(key);
    return line == null ? null : line.getFirst();
  }

  void add(ConsumerRecord<String, byte[]> record) {
    lines.computeIfAbsent(keyOf(record), key -> new ArrayDeque<>(1)).add(record);
    records++;
    bytes += sizeOf(record);
  }

  /** Does nothing if the key has none. */
  void removeFirst(String key) {
    Deque<ConsumerRecord<String, byte[]>> line = lines.get(key);
    if (line != null) {
      records--;
      bytes -= sizeOf(line.removeFirst());
      if (line.isEmpty()) {
        lines.remove(key);
      }
    }
  }

  /** By partition. */
  Map<Integer, Long> lowestOffsets() {
    Map<Integer, Long> lowest = new HashMap<>();
    for (Deque<ConsumerRecord<String, byte[]>> line : lines.values()) {
      line.forEach(record -> lowest.merge(record.partition(), record.offset(), Math::min));
    }
    return lowest;
  }

  void clear() {
    lines.clear();
    records = 0;
    bytes = 0;
  }

  private static long sizeOf(ConsumerRecord<String, byte[]> record) {
    long size = Math.max(0, record.serializedKeySize());
    size += Math.max(0, record.serializedValueSize());
    for (Header header : record.headers()) {
      size += header.key().length() + (header.value() == null ? 0 : header.value().length);
    }
    return size;
  }
}
