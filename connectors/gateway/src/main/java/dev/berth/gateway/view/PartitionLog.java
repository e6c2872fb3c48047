package dev.berth.gateway.view;

import dev.berth.schemas.UnreachableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One partition, readable from any offset and in either direction: its end from memory, and the
 * rest from Kafka. A reader holds nothing but an offset. Records that cannot be decoded are passed
 * over, and so are those with unwanted keys, without being decoded.
 */
final class PartitionLog<T> {
  private static final long CATCH_UP_MS = 10_000;
  private static final long FIRST_STRIDE = 128;
  private static final long STRIDE_BYTES = 4 << 20;

  record Entry<T>(long offset, long timeMs, int bytes, T value) {}

  record Slice<T>(List<Entry<T>> entries, long next) {}

  @FunctionalInterface
  interface Decoder<T> {
    @Nullable T decode(ConsumerRecord<String, byte[]> record);
  }

  private final TopicPartition partition;
  private final RecentRecords recent;
  private final Archive archive;
  private final Decoder<T> decoder;

  PartitionLog(
      TopicPartition partition, RecentRecords recent, Archive archive, Decoder<T> decoder) {
    this.partition = partition;
    this.recent = recent;
    this.archive = archive;
    this.decoder = decoder;
  }

  long beginning() throws InterruptedException {
    return archive.offset(partition, OffsetSpec.earliest());
  }

  /** Where the committed records end now. All before it can be read once this returns. */
  long end() throws InterruptedException {
    return reach(archive.offset(partition, OffsetSpec.latest()));
  }

  /** Like {@link #end}, but waits for open transactions, which hide what was committed later. */
  long writtenEnd() throws InterruptedException {
    return reach(archive.offset(partition, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
  }

  private long reach(long end) throws InterruptedException {
    if (!recent.awaitBeyond(end - 1, CATCH_UP_MS)) {
      throw new UnreachableException(
          "the gateway has fallen behind " + partition.topic() + "; try again soon", null);
    }
    return end;
  }

  /** The first record written at or after a time, but no later than {@code end}. */
  long offsetAt(long timeMs, long end) throws InterruptedException {
    long offset = archive.offset(partition, OffsetSpec.forTimestamp(Math.max(0, timeMs)));
    return offset < 0 ? end : Math.min(offset, end);
  }

  /** Whether there came to be something to read at this offset in time. */
  boolean awaitBeyond(long offset, long timeoutMs) throws InterruptedException {
    return recent.awaitBeyond(offset, timeoutMs);
  }

  /** A bounded step forward. */
  Slice<T> read(long offset, Predicate<String> keys) throws InterruptedException {
    RecordSpan run = run(offset);
    List<Entry<T>> entries = new ArrayList<>();
    run.records().forEach(record -> offer(record, keys, entries::add));
    return new Slice<>(entries, run.next());
  }

  /** Visits the offsets from {@code from} up to {@code to}, for as long as {@code more} is true. */
  void scan(long from, long to, Predicate<String> keys, Predicate<Entry<T>> more)
      throws InterruptedException {
    for (long offset = from; offset < to; ) {
      RecordSpan run = run(offset);
      for (ConsumerRecord<String, byte[]> record : run.records()) {
        if (record.offset() >= to || !offer(record, keys, more)) {
          return;
        }
      }
      offset = run.next() > offset ? run.next() : to;
    }
  }

  /**
   * The same, newest first. Kafka reads only forward, so this reads strides and turns each round.
   */
  void scanBack(long from, long to, Predicate<String> keys, Predicate<Entry<T>> more)
      throws InterruptedException {
    long stride = FIRST_STRIDE;
    for (long end = to; end > from; ) {
      Stride<T> kept = new Stride<>(Math.max(from, end - stride));
      scan(kept.start, end, keys, kept::add);
      while (!kept.entries.isEmpty()) {
        if (!more.test(kept.entries.removeLast())) {
          return;
        }
      }
      stride = 2 * (end - kept.start);
      end = kept.start;
    }
  }

  private RecordSpan run(long offset) throws InterruptedException {
    RecordSpan inMemory = recent.from(offset);
    return inMemory == null ? archive.read(partition, offset) : inMemory;
  }

  private boolean offer(
      ConsumerRecord<String, byte[]> record, Predicate<String> keys, Predicate<Entry<T>> more) {
    T value = record.key() != null && keys.test(record.key()) ? decoder.decode(record) : null;
    return value == null
        || more.test(
            new Entry<>(record.offset(), record.timestamp(), RecentRecords.bytesOf(record), value));
  }

  /** The entries from {@code start} on, which moves up if they would take too much memory. */
  private static final class Stride<T> {
    final Deque<Entry<T>> entries = new ArrayDeque<>();
    long start;
    private long bytes;

    Stride(long start) {
      this.start = start;
    }

    boolean add(Entry<T> entry) {
      entries.addLast(entry);
      bytes += entry.bytes();
      while (bytes > STRIDE_BYTES && entries.size() > 1) {
        Entry<T> dropped = entries.removeFirst();
        bytes -= dropped.bytes();
        start = dropped.offset() + 1;
      }
      return true;
    }
  }
}
