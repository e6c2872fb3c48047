package dev.berth.agent.output;

import dev.berth.agent.node.Linux;
import dev.berth.schemas.host.Daemons;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the disk that output takes, by punching a hole over a file's oldest bytes. Every other
 * byte stays where it is, so the task can append meanwhile and lose nothing. It has its own thread,
 * as the shipper's waits while Kafka is away, which is when output piles up.
 */
public final class OutputTrimmer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OutputTrimmer.class);
  private static final long EVERY_MS = 200;

  /** How long an ended attempt has to ship its output before a full disk may take it. */
  private static final long SPARED_MS = 3_000;

  private final Set<AttemptLog> logs = ConcurrentHashMap.newKeySet();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread = Daemons.thread("berth-agent-trimmer", this::run);
  private final long maxBytes;
  private final BooleanSupplier diskIsFull;
  private final String fallocate;
  private boolean warned;

  /** The disk counts as full only once there is nothing else to remove. */
  public OutputTrimmer(long maxBytes, BooleanSupplier diskIsFull, String fallocate) {
    this.maxBytes = maxBytes;
    this.diskIsFull = diskIsFull;
    this.fallocate = fallocate;
  }

  public void start() {
    thread.start();
  }

  void watch(AttemptLog log) {
    logs.add(log);
  }

  private void run() {
    try {
      while (!closed.await(EVERY_MS, TimeUnit.MILLISECONDS)) {
        trim(AttemptLog.clockMs());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void trim(long nowMs) {
    for (AttemptLog log : List.copyOf(logs)) {
      boolean done = log.isShipped();
      for (OutputCursor stream : log.streams()) {
        if (stream.keptBytes() > maxBytes) {
          // With room to grow, so that a steady writer is not trimmed at every look.
          drop(log, stream, maxBytes - maxBytes / 4);
          if (stream.hasPassedOver()) {
            log.files().noteDropped();
          }
        }
      }
      if (done) {
        logs.remove(log);
      }
    }
    if (!logs.isEmpty() && diskIsFull.getAsBoolean()) {
      makeRoom(nowMs);
    }
  }

  /** One attempt at a time, as the first may be enough. */
  private void makeRoom(long nowMs) {
    logs.stream()
        .filter(log -> log.endedBefore(nowMs - SPARED_MS))
        .max(Comparator.comparingLong(AttemptLog::owedBytes))
        .ifPresent(
            log ->
                log.streams().stream()
                    .filter(stream -> stream.owedBytes() > OutputCursor.PIECE_BYTES)
                    .forEach(stream -> drop(log, stream, OutputCursor.PIECE_BYTES)));
  }

  private void drop(AttemptLog log, OutputCursor stream, long keptBytes) {
    long holeBytes = stream.keepOnly(keptBytes);
    // First, or an agent that started after a crash would ship the hole's zeros as output.
    log.savePlace(/* durably= */ true);
    String file = stream.file().toString();
    if (holeBytes > 0
        && Linux.run(List.of(fallocate, "--punch-hole", "-l", holeBytes + "", file)).isEmpty()) {
      doWithoutHole(stream);
    }
    // A full disk may have had no room for the place before.
    log.savePlace(/* durably= */ false);
  }

  /**
   * Emptying a file loses what is appended at that moment, so only a full disk is reason for it.
   */
  private void doWithoutHole(OutputCursor stream) {
    if (!warned) {
      warned = true;
      LOG.warn(
          "cannot punch a hole in {}, so output may pass --max-output until the disk is full;"
              + " keep the data directory on a file system such as ext4 or XFS",
          stream.file());
    }
    if (diskIsFull.getAsBoolean()) {
      try (RandomAccessFile text = new RandomAccessFile(stream.file().toFile(), "rw")) {
        text.setLength(0);
        var unused = stream.keptBytes();
      } catch (IOException e) {
        LOG.debug("cannot empty {}", stream.file(), e);
      }
    }
  }

  /** Waits for the thread. An interrupt could come between a hole and the record of it. */
  @Override
  public void close() {
    closed.countDown();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
