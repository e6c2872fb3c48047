package dev.berth.streams;

import dev.berth.engine.io.Store;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a partition remembers of the two compacted outputs, to mend them after an accident.
 *
 * <p>If such a topic is given more partitions, a key's records go on to its old partition as well
 * as the new. Otherwise the old one would keep a stale record for ever, and mislead its readers.
 */
final class OutputMarks {
  private static final String KEY = "compacted";

  private final Store store;
  private final long presentMark;
  private final Set<Integer> placementCounts = new TreeSet<>();
  private final Set<Integer> statusCounts = new TreeSet<>();
  private long writtenMark;
  private boolean unsaved;

  OutputMarks(Store store, TopicLayout layout) {
    this.store = store;
    this.presentMark = layout.placementsMark();
    byte[] entry = store.get(KEY);
    if (entry != null) {
      ByteBuffer fields = OwnEntries.open(entry);
      writtenMark = fields.getLong();
      take(fields, placementCounts, layout.placementPartitions());
      take(fields, statusCounts, layout.statusPartitions());
    }
    unsaved |= placementCounts.add(layout.placementPartitions());
    unsaved |= statusCounts.add(layout.statusPartitions());
  }

  /** Every number of partitions that the placements topic has had. */
  List<Integer> placementCounts() {
    return List.copyOf(placementCounts);
  }

  List<Integer> statusCounts() {
    return List.copyOf(statusCounts);
  }

  /** Whether the topic may lack some of the placements that were written to it. */
  boolean placementsInDoubt() {
    return writtenMark != presentMark;
  }

  /** Call once every pool has written all its placements again. */
  void placementsRepeated() {
    unsaved |= placementsInDoubt();
    writtenMark = presentMark;
  }

  void save() {
    if (unsaved) {
      int counts = 2 + placementCounts.size() + statusCounts.size();
      store.put(KEY, OwnEntries.create(Long.BYTES + counts * Integer.BYTES, this::writeFields));
      unsaved = false;
    }
  }

  private void writeFields(ByteBuffer fields) {
    fields.putLong(writtenMark);
    for (Set<Integer> counts : List.of(placementCounts, statusCounts)) {
      fields.putInt(counts.size());
      counts.forEach(fields::putInt);
    }
  }

  /** A count above the present one was of a topic that has since been made again. */
  private static void take(ByteBuffer fields, Set<Integer> counts, int present) {
    for (int left = fields.getInt(); left > 0; left--) {
      int count = fields.getInt();
      if (count <= present) {
        counts.add(count);
      }
    }
  }
}
