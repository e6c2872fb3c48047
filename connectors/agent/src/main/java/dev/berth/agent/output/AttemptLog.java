package dev.berth.agent.output;

import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.NodeIdentity;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One attempt's output as chunks. Its place is saved after each delivery, so a restarted agent may
 * repeat a chunk but leaves none out.
 */
public final class AttemptLog {
  private static final int PIECES_AT_ONCE = 4;

  /** A stream's length is repeated this often, so that it outlasts the topic's retention. */
  private static final long MARK_EVERY_MS = 600_000;

  private final NodeIdentity identity;
  private final AttemptRecord record;
  private final AttemptFiles files;
  private final OutputCursor stdout;
  private final OutputCursor stderr;
  private volatile long endedMs = Long.MAX_VALUE;
  private volatile boolean shipped;
  private volatile boolean started = true;
  private volatile Set<LogStream> cut = Set.of();
  private long markedMs = clockMs();

  /** With {@code resume}, it goes on from the place that an earlier agent saved. */
  public AttemptLog(
      NodeIdentity identity, RecordedAttempt attempt, long bytesPerSecond, boolean resume) {
    this.identity = identity;
    this.record = attempt.record();
    this.files = attempt.files();
    String saved = resume ? files.readShipped() : "";
    long[] place =
        saved.matches("([0-9]{1,18} ){3}[0-9]{1,18}\n")
            ? Stream.of(saved.strip().split(" ")).mapToLong(Long::parseLong).toArray()
            : new long[4];
    stdout = new OutputCursor(files.stdout(), place[0], place[1], bytesPerSecond, clockMs());
    stderr = new OutputCursor(files.stderr(), place[2], place[3], bytesPerSecond, clockMs());
  }

  static long clockMs() {
    return System.nanoTime() / 1_000_000;
  }

  long attemptId() {
    return record.attemptId();
  }

  List<OutputCursor> streams() {
    return List.of(stdout, stderr);
  }

  /**
   * An attempt that never {@code started} has no output, whatever its directory holds. How much a
   * {@code cut} stream lacks is not known, so its length is given as one more than was sent.
   */
  public void end(boolean started, Set<LogStream> cut) {
    this.started = started;
    this.cut = cut;
    stdout.end();
    stderr.end();
    endedMs = Math.min(endedMs, clockMs());
  }

  boolean endedBefore(long timeMs) {
    return endedMs < timeMs;
  }

  long owedBytes() {
    return stdout.owedBytes() + stderr.owedBytes();
  }

  /** Whether the last chunk has been delivered. */
  boolean isShipped() {
    return shipped;
  }

  /** What may be shipped now. After the attempt's end, the final call gives the last chunk. */
  List<LogChunk> next(long nowMs) {
    boolean ending = endedBefore(Long.MAX_VALUE);
    List<LogChunk> chunks = new ArrayList<>();
    if (started) {
      read(stdout, LogStream.STDOUT, nowMs, chunks);
      read(stderr, LogStream.STDERR, nowMs, chunks);
    }
    boolean done = ending && (!started || owedBytes() == 0);
    if (done || nowMs - markedMs >= MARK_EVERY_MS) {
      markedMs = nowMs;
      markLength(stderr, LogStream.STDERR, done, chunks);
      markLength(stdout, LogStream.STDOUT, done, chunks);
    }
    if (done) {
      if (chunks.isEmpty()) {
        chunks.add(chunk(LogStream.STDOUT, 0, ByteBuffer.allocate(0)));
      }
      chunks.get(chunks.size() - 1).setLast(true);
    }
    return chunks;
  }

  /** Takes what {@link #next} gave, once it is in the logs topic. */
  void delivered(List<LogChunk> chunks) {
    for (LogChunk chunk : chunks) {
      (chunk.getStream() == LogStream.STDOUT ? stdout : stderr).delivered(endOf(chunk));
      if (chunk.getLast()) {
        shipped = true;
      }
    }
    if (!shipped) {
      savePlace(/* durably= */ false);
    }
  }

  AttemptFiles files() {
    return files;
  }

  synchronized void savePlace(boolean durably) {
    files.writeShipped(stdout.save() + " " + stderr.save() + "\n", durably);
  }

  private void read(OutputCursor cursor, LogStream stream, long nowMs, List<LogChunk> chunks) {
    for (int i = 0; i < PIECES_AT_ONCE; i++) {
      OutputCursor.Piece piece = cursor.next(nowMs);
      if (piece == null) {
        return;
      }
      chunks.add(chunk(stream, piece.offset(), piece.data()));
    }
  }

  /** An empty chunk gives a stream's length, so that a reader can tell what it has missed. */
  private void markLength(
      OutputCursor cursor, LogStream stream, boolean done, List<LogChunk> chunks) {
    long end = cursor.offset() + (done && cut.contains(stream) ? 1 : 0);
    if (end > 0
        && chunks.stream().noneMatch(chunk -> chunk.getStream() == stream && endOf(chunk) == end)) {
      chunks.add(chunk(stream, end, ByteBuffer.allocate(0)));
    }
  }

  private static long endOf(LogChunk chunk) {
    return chunk.getOffset() + chunk.getData().limit();
  }

  private LogChunk chunk(LogStream stream, long offset, ByteBuffer data) {
    LogChunk chunk = new LogChunk();
    chunk.setPool(identity.pool());
    chunk.setNode(identity.node());
    chunk.setJob(record.job());
    chunk.setJobId(record.jobId());
    chunk.setInstance(record.instance());
    chunk.setAttemptId(record.attemptId());
    chunk.setPlacedMs(record.placedMs());
    chunk.setStream(stream);
    chunk.setOffset(offset);
    chunk.setData(data);
    return chunk;
  }
}
