package dev.berth.streams;

import dev.berth.engine.io.Store;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Fills the state's changelog from the local copy, after that topic was deleted and made again.
 * Until that is done the copy is the only one, so the topic's new id is stored last.
 */
final class ChangelogRefill {
  private static final String KEY = "id";
  private static final int BYTES_PER_COMMIT = 4 << 20;

  private final PartitionStores stores;
  private final Store own;
  private final long topicId;
  private boolean unsaved;

  /** The key to go on from, or null if the changelog has everything. */
  private @Nullable String next;

  ChangelogRefill(PartitionStores stores, long topicId) {
    this.stores = stores;
    this.own = stores.own("changelog");
    this.topicId = topicId;
    byte[] entry = own.get(KEY);
    unsaved = entry == null || OwnEntries.open(entry).getLong() != topicId;
    next = unsaved && entry != null ? "" : null;
  }

  boolean isUnderWay() {
    return next != null;
  }

  /** Call once in each commit. */
  void step() {
    if (next != null) {
      next = stores.writeAgain(next, BYTES_PER_COMMIT);
    }
    if (next == null && unsaved) {
      own.put(KEY, OwnEntries.create(Long.BYTES, this::writeFields));
      unsaved = false;
    }
  }

  private void writeFields(ByteBuffer fields) {
    fields.putLong(topicId);
  }
}
