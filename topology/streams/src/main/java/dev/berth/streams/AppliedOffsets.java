package dev.berth.streams;

import dev.berth.engine.io.Store;
import dev.berth.schemas.wire.Topic;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How far the stored state has come in each input topic. The group's committed offsets can expire
 * or be reset, and old commands would then run again on today's state.
 *
 * <p>A record is a replay only if it is also no newer than the last one applied. A topic that was
 * deleted and made again starts at offset 0, and its records are new.
 */
final class AppliedOffsets {
  private static final String KEY = "inputs";
  private static final int LONGS_PER_TOPIC = 4;

  private static final class Position {
    long nextOffset;
    long latestMs;

    /** Stamps from the future are kept apart, or every record until then would seem old. */
    long firstAheadMs = Long.MAX_VALUE;

    long lastAheadMs;

    boolean covers(InputRecord input) {
      long timeMs = input.timeMs();
      return input.offset() < nextOffset
          && (timeMs <= latestMs || (firstAheadMs <= timeMs && timeMs <= lastAheadMs));
    }
  }

  private final Store store;
  private final Map<String, Position> positions = new LinkedHashMap<>();

  /** The entry lists the topics in this order, so the order must never change. */
  AppliedOffsets(Store store, List<? extends Topic<?>> inputs) {
    this.store = store;
    inputs.forEach(topic -> positions.put(topic.name(), new Position()));
    byte[] entry = store.get(KEY);
    if (entry != null) {
      ByteBuffer fields = OwnEntries.open(entry);
      for (Position position : positions.values()) {
        position.nextOffset = fields.getLong();
        position.latestMs = fields.getLong();
        if (OwnEntries.versionOf(entry) > 1) {
          position.firstAheadMs = fields.getLong();
          position.lastAheadMs = fields.getLong();
        }
      }
    }
  }

  /** Moves past the record, or returns false if it has been applied before. */
  boolean advance(InputRecord input, long nowMs) {
    Position position = Objects.requireNonNull(positions.get(input.topic()));
    if (position.covers(input)) {
      return false;
    }
    position.nextOffset = input.offset() + 1;
    if (input.isAheadOf(nowMs)) {
      boolean passed = position.lastAheadMs <= position.latestMs;
      position.firstAheadMs =
          passed ? input.timeMs() : Math.min(position.firstAheadMs, input.timeMs());
      position.lastAheadMs = Math.max(position.lastAheadMs, input.timeMs());
    } else {
      position.latestMs = Math.max(position.latestMs, input.timeMs());
    }
    return true;
  }

  void save() {
    int bytes = positions.size() * LONGS_PER_TOPIC * Long.BYTES;
    store.put(KEY, OwnEntries.create(bytes, this::writeFields));
  }

  private void writeFields(ByteBuffer fields) {
    for (Position position : positions.values()) {
      fields.putLong(position.nextOffset).putLong(position.latestMs);
      fields.putLong(position.firstAheadMs).putLong(position.lastAheadMs);
    }
  }
}
