package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Checksums that are committed with the state, and show whether it is whole when it is read again.
 * A local copy keeps deleted entries if it was away for longer than the changelog keeps tombstones,
 * and a changelog loses entries if it is cut, or deleted under a running scheduler.
 *
 * <p>Each pool has a sum of its own, so that damage to one does not condemn the rest. The root has
 * the sum of all the partition's own entries, the pools' sums among them, and counts the commits.
 */
final class StateChecksums {
  private static final String ROOT = "!root/";
  private static final String POOL_SUMS = "!sum/";
  private static final String OWN = "!";

  /**
   * What a partition's state was found to be. Two readings of the same state are equal.
   *
   * @param commits how many commits the state has had; 0 if it is empty or has no seal yet
   * @param whole whether the partition's own entries match the seal, and there is one if needed
   */
  record Reading(
      long commits, boolean whole, boolean hasPools, Set<String> damagedPools, long checksum) {}

  /** By a hash of the key. Holding them saves a read of the store for each write. */
  private final Map<Long, Integer> checksums = new HashMap<>();

  private final Map<String, Long> sums = new HashMap<>();
  private final Map<String, Long> storedSums = new HashMap<>();
  private final Set<String> changedPools = new TreeSet<>();
  private long commits;
  private long storedOwnSum;
  private boolean keysAreDistinct;

  /** For entries that each come once and never change, so that none need be remembered. */
  static StateChecksums ofDistinctKeys() {
    StateChecksums sums = new StateChecksums();
    sums.keysAreDistinct = true;
    return sums;
  }

  /** Takes in an entry that the store had at the start. */
  void found(String key, byte[] value) {
    if (key.equals(ROOT)) {
      ByteBuffer fields = OwnEntries.open(value);
      commits = fields.getLong();
      storedOwnSum = fields.getLong();
      return;
    }
    if (key.startsWith(POOL_SUMS)) {
      storedSums.put(key.substring(POOL_SUMS.length()), OwnEntries.open(value).getLong());
    }
    written(key, value);
  }

  /** Call once, after all the entries have been found. */
  Reading read() {
    Set<String> damaged = new TreeSet<>();
    if (commits > 0) {
      Set<String> pools = new HashSet<>(changedPools);
      pools.addAll(storedSums.keySet());
      pools.stream()
          .filter(pool -> sum(pool) != storedSums.getOrDefault(pool, 0L))
          .forEach(damaged::add);
      changedPools.clear();
    }
    long checksum = sums.values().stream().mapToLong(Long::longValue).sum();
    return new Reading(
        commits,
        commits > 0 ? sum(OWN) == storedOwnSum : sums.isEmpty(),
        sums.keySet().stream().anyMatch(section -> !section.equals(OWN)),
        damaged,
        checksum);
  }

  /** Takes in a change. A null value is a deletion. */
  void written(String key, byte @Nullable [] value) {
    CRC32C crc = new CRC32C();
    crc.update(key.getBytes(UTF_8));
    long id = crc.getValue() << Integer.SIZE | Integer.toUnsignedLong(key.hashCode());
    long change = 0;
    Integer before;
    if (value == null) {
      before = checksums.remove(id);
    } else {
      crc.update(value);
      change = (int) crc.getValue();
      before = keysAreDistinct ? null : checksums.put(id, (int) change);
    }
    String section = key.startsWith(OWN) ? OWN : key.substring(0, Math.max(0, key.indexOf('/')));
    sums.merge(section, before == null ? change : change - before, Long::sum);
    if (!section.equals(OWN)) {
      changedPools.add(section);
    }
  }

  /** Call last in each commit that has written anything. Returns the commit's number. */
  long save(BiConsumer<String, byte[]> store) {
    for (String pool : changedPools) {
      byte[] entry = OwnEntries.create(Long.BYTES, fields -> fields.putLong(sum(pool)));
      store.accept(POOL_SUMS + pool, entry);
      written(POOL_SUMS + pool, entry);
    }
    changedPools.clear();
    commits++;
    store.accept(
        ROOT,
        OwnEntries.create(2 * Long.BYTES, fields -> fields.putLong(commits).putLong(sum(OWN))));
    return commits;
  }

  private long sum(String section) {
    return sums.getOrDefault(section, 0L);
  }
}
