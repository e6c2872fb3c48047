package dev.berth.streams;

import dev.berth.engine.io.Store;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * How far the stored state has come in each input topic. The group's committed offsets can expire
 * or be reset, and old commands would then run again on today's state.
 *
 * <p>A record is a replay only if it is also no newer than the last one applied. A topic that was
 * deleted and made again starts at offset 0, and its records are new.
 */
final class AppliedOffsets {
  private static final String KEY = "inputs";
  private static final String OWN_KEY = "input.";
  private static final int BYTES_PER_TOPIC = 4 * Long.BYTES;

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

    static Position read(ByteBuffer fields, int version) {
      Position position = new Position();
      position.nextOffset = fields.getLong();
      position.latestMs = fields.getLong();
      if (version > 1) {
        position.firstAheadMs = fields.getLong();
        position.lastAheadMs = fields.getLong();
      }
      return position;
    }

    void write(ByteBuffer fields) {
      fields.putLong(nextOffset).putLong(latestMs).putLong(firstAheadMs).putLong(lastAheadMs);
    }
  }

  private final Store store;
  private final String prefix;

  /** They share one entry, in this order. Every other topic has its own. */
  private final List<String> shared;

  private final Map<String, Position> positions = new HashMap<>();
  private final Set<String> moved = new TreeSet<>();

  AppliedOffsets(Store store, Topics topics) {
    this.store = store;
    this.prefix = topics.prefix() + ".";
    this.shared =
        Stream.of(topics.submissions(), topics.updates(), topics.heartbeats(), topics.admin())
            .map(Topic::name)
            .toList();
    shared.forEach(topic -> positions.put(topic, new Position()));
    store.forEach(
        (key, entry) -> {
          ByteBuffer fields = OwnEntries.open(entry);
          for (String topic :
              key.equals(KEY) ? shared : List.of(prefix + key.substring(OWN_KEY.length()))) {
            positions.put(topic, Position.read(fields, OwnEntries.versionOf(entry)));
          }
        });
  }

  /** Moves past the record, or returns false if it has been applied before. */
  boolean advance(InputRecord input, long nowMs) {
    Position position = positions.computeIfAbsent(input.topic(), unused -> new Position());
    if (position.covers(input)) {
      return false;
    }
    moved.add(input.topic());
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

  boolean covers(InputRecord input) {
    Position position = positions.get(input.topic());
    return position != null && position.covers(input);
  }

  /**
   * An offset below which every record has been applied, also if the topic was made again.
   *
   * @param offsetAt gives the first offset with a time or a later one, or -1
   */
  long unappliedFrom(String topic, LongUnaryOperator offsetAt) {
    Position position = positions.getOrDefault(topic, new Position());
    long firstNewer = position.nextOffset == 0 ? 0 : offsetAt.applyAsLong(position.latestMs + 1);
    return firstNewer < 0 ? position.nextOffset : Math.min(firstNewer, position.nextOffset);
  }

  void save() {
    if (moved.removeAll(shared)) {
      put(KEY, shared);
    }
    moved.forEach(topic -> put(OWN_KEY + topic.substring(prefix.length()), List.of(topic)));
    moved.clear();
  }

  private void put(String key, List<String> topics) {
    store.put(
        key,
        OwnEntries.create(
            topics.size() * BYTES_PER_TOPIC,
            fields ->
                topics.forEach(
                    topic -> Objects.requireNonNull(positions.get(topic)).write(fields))));
  }
}
