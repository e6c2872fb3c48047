package dev.berth.agent;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Reads one output file at a capped rate. A burst passes whole. In a flood the cursor skips ahead,
 * so that readers see the beginning, something recent, and always the end.
 *
 * <p>The file may be emptied, by the agent or by the task. Offsets go on rising when it is.
 */
final class OutputCursor {
  static final int PIECE_BYTES = 64 << 10;

  private static final long BURST_SECONDS = 16;

  record Piece(long offset, ByteBuffer data) {}

  private final File file;
  private final long bytesPerSecond;
  private final double burstBytes;

  /** The offset of the file's first byte. */
  private long base;

  private long position;
  private double creditBytes;
  private long creditedMs;
  private boolean drained;

  OutputCursor(Path file, long base, long position, long bytesPerSecond, long nowMs) {
    this.file = file.toFile();
    this.base = base;
    this.position = position;
    this.bytesPerSecond = bytesPerSecond;
    this.burstBytes = allowance(bytesPerSecond, 0) - PIECE_BYTES;
    this.creditBytes = burstBytes;
    this.creditedMs = nowMs;
  }

  /** The most that can be shipped of a task that runs for this long. */
  static double allowance(long bytesPerSecond, long ranMs) {
    double rate = (double) bytesPerSecond;
    return Math.max(PIECE_BYTES, rate * BURST_SECONDS)
        + rate * Math.max(0, ranMs) / 1000
        + PIECE_BYTES;
  }

  /** Null if nothing may be shipped now; once the task has {@code ended}, if nothing is left. */
  synchronized @Nullable Piece next(boolean ended, long nowMs) {
    long size = file.length();
    if (size < position) {
      base += position;
      position = 0;
    }
    creditBytes =
        Math.min(burstBytes, creditBytes + (double) bytesPerSecond * (nowMs - creditedMs) / 1000);
    creditedMs = nowMs;
    int length = (int) Math.min(PIECE_BYTES, size - position);
    if (length == 0 || drained) {
      return null;
    }
    if (creditBytes < length) {
      if (ended || size - position > burstBytes) {
        position = size - length;
      }
      if (!ended) {
        return null;
      }
      drained = true;
    }
    byte[] data = new byte[length];
    try (RandomAccessFile text = new RandomAccessFile(file, "r")) {
      text.seek(position);
      text.readFully(data);
    } catch (IOException e) {
      return null;
    }
    Piece piece = new Piece(base + position, ByteBuffer.wrap(data));
    position += length;
    creditBytes -= length;
    return piece;
  }

  /** Empties a file that is over the limit. The task appends, so it goes on at the new end. */
  synchronized boolean trim(long maxBytes) {
    if (file.length() <= maxBytes) {
      return false;
    }
    try (FileChannel text = FileChannel.open(file.toPath(), StandardOpenOption.WRITE)) {
      long size = text.size();
      text.truncate(0);
      base += size;
      position = 0;
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  synchronized long offset() {
    return base + position;
  }

  /** The two numbers from which a cursor resumes. */
  synchronized String save() {
    return base + " " + position;
  }
}
