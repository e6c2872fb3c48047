package dev.berth.gateway.view;

import dev.berth.schemas.UnreachableException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The latest records of one partition, undecoded and up to a number of bytes. */
final class RecentRecords {
  private static final int OVERHEAD_BYTES = 300;
  private static final int RUN_BYTES = 256 << 10;

  private final long maxBytes;
  private final Signal grown = new Signal();
  private final TreeMap<Long, ConsumerRecord<String, byte[]>> byOffset = new TreeMap<>();
  private long bytes;
  private long start;
  private volatile long end;
  private volatile boolean retired;

  RecentRecords(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Forgets everything, and goes on from this offset. */
  synchronized void restartAt(long offset) {
    byOffset.clear();
    bytes = 0;
    start = offset;
    end = offset;
  }

  void add(RecordSpan run) {
    if (run.next() > end) {
      keep(run);
      grown.raise();
    }
  }

  private synchronized void keep(RecordSpan run) {
    for (ConsumerRecord<String, byte[]> record : run.records()) {
      byOffset.put(record.offset(), record);
      bytes += bytesOf(record);
    }
    while (bytes > maxBytes) {
      ConsumerRecord<String, byte[]> oldest = byOffset.pollFirstEntry().getValue();
      bytes -= bytesOf(oldest);
      start = oldest.offset() + 1;
    }
    end = run.next();
  }

  /** Some records from this offset on, or null if it is no longer in memory. */
  synchronized @Nullable RecordSpan from(long offset) {
    if (offset < start) {
      return null;
    }
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    long taken = 0;
    for (ConsumerRecord<String, byte[]> record : byOffset.tailMap(offset).values()) {
      if (taken > RUN_BYTES) {
        return new RecordSpan(records, record.offset());
      }
      records.add(record);
      taken += bytesOf(record);
    }
    return new RecordSpan(records, Math.max(offset, end));
  }

  boolean awaitBeyond(long offset, long timeoutMs) throws InterruptedException {
    boolean reached = grown.await(() -> retired || end > offset, timeoutMs);
    if (retired) {
      throw new UnreachableException("the gateway has opened this topic anew; try again", null);
    }
    return reached;
  }

  /** No more will be added, so readers that wait must not go on waiting. */
  void retire() {
    retired = true;
    grown.raise();
  }

  static int bytesOf(ConsumerRecord<String, byte[]> record) {
    return OVERHEAD_BYTES + Math.max(0, record.serializedValueSize());
  }
}
