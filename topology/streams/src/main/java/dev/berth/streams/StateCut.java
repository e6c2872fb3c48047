package dev.berth.streams;

import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredPool;
import dev.berth.engine.io.Store;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.state.StateCodec;
import dev.berth.schemas.wire.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Each partition's state as of one of its commits, read while the scheduler runs.
 *
 * <p>Kafka does not tell which records of other topics were in that commit. So their ends are noted
 * on both sides of it: what is below {@code before} was committed by then, nothing from {@code
 * after} on was, and a record in between is judged by its event number or time.
 */
final class StateCut {
  private static final int CHASES = 10;
  private static final long NEAR_RECORDS = 5_000;

  private final Topics topics;
  private final TopicRanges kafka;
  private final DiskMap disk;
  private final StateCodec codec = new StateCodec();
  private final Map<String, StoredPool> pools = new HashMap<>();
  private final Map<TopicPartition, Long> read = new HashMap<>();
  private final int partitions;
  final Map<TopicPartition, Long> before;
  final TopicRanges.Ends after;

  StateCut(
      Topics topics,
      TopicRanges kafka,
      DiskMap disk,
      List<TopicPartition> state,
      List<TopicPartition> others) {
    this.topics = topics;
    this.kafka = kafka;
    this.disk = disk;
    this.partitions = state.size();
    // Compaction drops an entry once there is a later one. The cut is therefore chosen only when
    // the reading is near the end, which is never compacted.
    long lately = Long.MAX_VALUE;
    for (int chase = 0; chase < CHASES && lately > NEAR_RECORDS; chase++) {
      lately = readTo(kafka.committed(state));
    }
    before = kafka.committed(others);
    TopicRanges.Ends cut = kafka.settled(state);
    refuseHeldUp(cut.heldUp());
    after = kafka.settled(others);
    readTo(cut.offsets());
    IntStream.range(0, partitions).forEach(this::check);
  }

  static void refuseHeldUp(Collection<TopicPartition> heldUp) {
    if (!heldUp.isEmpty()) {
      throw new UnreachableException(
          TopicRanges.describeHeldUp(heldUp.iterator().next())
              + "; check the schedulers and Kafka, and try again",
          null);
    }
  }

  /** Returns how many offsets that was. */
  private long readTo(Map<TopicPartition, Long> ends) {
    kafka.read(
        topics.stateChangelog(),
        read,
        ends,
        record -> apply(record, entries(record.partition(), "")));
    long count =
        ends.entrySet().stream()
            .mapToLong(end -> end.getValue() - read.getOrDefault(end.getKey(), 0L))
            .sum();
    read.putAll(ends);
    return count;
  }

  static void apply(ConsumerRecord<String, byte[]> change, Store store) {
    if (change.value() == null) {
      store.delete(change.key());
    } else {
      store.put(change.key(), change.value());
    }
  }

  private void check(int partition) {
    StateChecksums sums = StateChecksums.ofDistinctKeys();
    entries(partition, "")
        .forEach(
            (key, value) -> {
              sums.found(key, value);
              PartitionStores.poolOf(key)
                  .filter(pool -> key.equals(pool + "/pool"))
                  .ifPresent(pool -> pools.put(pool, decode(value).getPool()));
            });
    StateChecksums.Reading reading = sums.read();
    if (reading.commits() == 0) {
      throw new SetupException(
          "partition %d of %s has no checked state; start a scheduler of this release, and try again once it is ready"
              .formatted(partition, topics.stateChangelog()));
    }
    if (!reading.whole() || !reading.damagedPools().isEmpty()) {
      String part =
          reading.whole()
              ? "pool " + String.join(", ", reading.damagedPools())
              : "partition " + partition;
      throw damaged("is not as it was committed for " + part);
    }
  }

  SetupException damaged(String how) {
    return new SetupException(
        "no backup is written: %s %s; see the scheduler's log, and keep the last backup"
            .formatted(topics.stateChangelog(), how));
  }

  StoredEntry decode(byte[] value) {
    StoredEntry entry = codec.decode(value);
    if (entry == null) {
      throw new SetupException(
          "the scheduler's state is from a newer Berth; back it up with that release or a later one");
    }
    return entry;
  }

  int partitions() {
    return partitions;
  }

  Set<String> pools() {
    return pools.keySet();
  }

  /** The entries that the partition keeps for itself under this name. */
  Store own(int partition, String name) {
    return entries(partition, "!" + name + "/");
  }

  private Store entries(int partition, String prefix) {
    return disk.section(partition + "/" + prefix);
  }

  /** Leaves out the partitions' own entries, which speak of this Kafka's offsets and topics. */
  void writePools(Consumer<BackupEntry> out) {
    for (int partition = 0; partition < partitions; partition++) {
      entries(partition, "")
          .forEach(
              (key, value) -> {
                if (PartitionStores.poolOf(key).isPresent()) {
                  out.accept(BackupEntry.of(BackupEntry.STATE, key, value));
                }
              });
    }
  }

  /** Whether the record was surely committed by the time of the cut. */
  boolean precedes(ConsumerRecord<?, ?> record) {
    return record.offset()
        < before.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
  }

  /** Whether the pool had come to this event and this time. */
  boolean reached(String pool, long sequence, long timeMs) {
    StoredPool stored = pools.get(pool);
    return stored != null && sequence <= stored.getSequence() && timeMs <= stored.getNowMs();
  }
}
