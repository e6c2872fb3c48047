package dev.berth.agent.output;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads one output file in order, at a capped rate. The cap only delays. Bytes are passed over only
 * when the file no longer has them, and then the offsets jump, which is how readers see the gap.
 */
final class OutputCursor {
  static final int PIECE_BYTES = 64 << 10;

  private static final long BURST_SECONDS = 120;

  /** A file that cannot be read for this long is given up, so that its attempt can be closed. */
  private static final long UNREADABLE_MS = 60_000;

  record Piece(long offset, ByteBuffer data) {}

  private final File file;
  private final long bytesPerSecond;
  private final double burstBytes;

  /** The offset of the file's first byte, which is above 0 once the file has been emptied. */
  private long base;

  /** In the file: where the kept bytes begin, where reading goes on, and the end as last seen. */
  private long floor;

  private long position;
  private long size;
  private long deliveredOffset;
  private double creditBytes;
  private long creditedMs;
  private long readableMs;
  private boolean ended;
  private boolean passedOver;

  OutputCursor(Path file, long base, long position, long bytesPerSecond, long nowMs) {
    this.file = file.toFile();
    this.base = base;
    this.position = position;
    this.size = position;
    this.deliveredOffset = base + position;
    this.bytesPerSecond = bytesPerSecond;
    this.burstBytes = Math.max(PIECE_BYTES, (double) bytesPerSecond * BURST_SECONDS);
    this.creditBytes = burstBytes;
    this.creditedMs = nowMs;
    this.readableMs = nowMs;
  }

  Path file() {
    return file.toPath();
  }

  /** The output is what the file holds now, even if a process that escaped goes on writing. */
  synchronized void end() {
    look();
    ended = true;
  }

  /** Null if nothing may be shipped now. */
  synchronized @Nullable Piece next(long nowMs) {
    look();
    creditBytes =
        Math.min(burstBytes, creditBytes + (double) bytesPerSecond * (nowMs - creditedMs) / 1000);
    creditedMs = nowMs;
    long wanted = Math.min(PIECE_BYTES, size - position);
    // At any rate a piece goes each second, so that readers see that more is coming.
    if (wanted == 0 || creditBytes < Math.min(wanted, bytesPerSecond)) {
      readableMs = nowMs;
      return null;
    }
    byte[] data = new byte[(int) Math.min(wanted, (long) creditBytes)];
    try (RandomAccessFile text = new RandomAccessFile(file, "r")) {
      text.seek(position);
      text.readFully(data);
    } catch (IOException e) {
      if (ended && nowMs - readableMs > UNREADABLE_MS) {
        position = size;
      }
      return null;
    }
    readableMs = nowMs;
    Piece piece = new Piece(offset(), ByteBuffer.wrap(data));
    position += data.length;
    creditBytes -= data.length;
    return piece;
  }

  /** As of the last look at the file. */
  synchronized long owedBytes() {
    return size - position;
  }

  synchronized long keptBytes() {
    look();
    return size - floor;
  }

  /** Never again reads any but the newest bytes, and gives where in the file those begin. */
  synchronized long keepOnly(long newestBytes) {
    floor = Math.max(floor, size - newestBytes);
    passedOver |= position < floor;
    position = Math.max(position, floor);
    return floor;
  }

  /** Whether {@link #keepOnly} has given up bytes that had not been read. */
  synchronized boolean hasPassedOver() {
    return passedOver;
  }

  synchronized long offset() {
    return base + position;
  }

  /** All that was read before this offset is in the logs topic. */
  synchronized void delivered(long offset) {
    deliveredOffset = offset;
  }

  /** The two numbers from which a cursor resumes, always of the same length. */
  synchronized String save() {
    return padded(base) + " " + padded(Math.max(floor, deliveredOffset - base));
  }

  private static String padded(long number) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, 18 - digits.length())) + digits;
  }

  private void look() {
    long length = file.length();
    if (length < size) {
      base += size;
      floor = 0;
      position = 0;
      size = length;
    } else if (!ended) {
      size = length;
    }
  }
}
