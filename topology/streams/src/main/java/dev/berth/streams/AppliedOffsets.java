package dev.berth.streams;

import dev.berth.engine.io.Store;
import dev.berth.schemas.wire.Topic;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * How far the stored state has come in each input topic. The group's committed offsets can expire
 * or be reset, and old commands would then run again on today's state.
 *
 * <p>A record is a replay only if it is also no newer than the last one applied. A topic that was
 * deleted and made again starts at offset 0, and its records are new.
 */
final class AppliedOffsets {
  private static final String KEY = "inputs";

  private final Store store;
  private final List<String> topics;
  private final long[] nextOffsets;
  private final long[] latestMs;

  /** The entry lists the topics in this order, so the order must never change. */
  AppliedOffsets(Store store, List<? extends Topic<?>> inputs) {
    this.store = store;
    this.topics = inputs.stream().map(Topic::name).toList();
    this.nextOffsets = new long[inputs.size()];
    this.latestMs = new long[inputs.size()];
    byte[] entry = store.get(KEY);
    if (entry != null) {
      ByteBuffer fields = OwnEntries.open(entry);
      for (int i = 0; i < topics.size(); i++) {
        nextOffsets[i] = fields.getLong();
        latestMs[i] = fields.getLong();
      }
    }
  }

  /** Moves past the record, or returns false if it has been applied before. */
  boolean advance(Input input) {
    int topic = topics.indexOf(input.topic());
    if (input.offset() < nextOffsets[topic] && input.timeMs() <= latestMs[topic]) {
      return false;
    }
    nextOffsets[topic] = input.offset() + 1;
    latestMs[topic] = Math.max(latestMs[topic], input.timeMs());
    return true;
  }

  void save() {
    store.put(KEY, OwnEntries.create(topics.size() * 2 * Long.BYTES, this::writeFields));
  }

  private void writeFields(ByteBuffer fields) {
    for (int i = 0; i < topics.size(); i++) {
      fields.putLong(nextOffsets[i]).putLong(latestMs[i]);
    }
  }
}
