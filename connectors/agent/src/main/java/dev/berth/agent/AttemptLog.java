package dev.berth.agent;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One attempt's output as chunks. Its place is saved after each delivery, so a restarted agent may
 * repeat a chunk but leaves none out.
 */
final class AttemptLog {
  private static final int PIECES_AT_ONCE = 4;

  private final String pool;
  private final String node;
  private final AttemptRecord record;
  private final AttemptFiles files;
  private final OutputCursor stdout;
  private final OutputCursor stderr;
  private volatile boolean ended;
  private volatile boolean started = true;

  AttemptLog(
      AgentSettings settings,
      String node,
      AttemptRecord record,
      AttemptFiles files,
      boolean resume) {
    this.pool = settings.pool();
    this.node = node;
    this.record = record;
    this.files = files;
    String saved = resume ? files.readShipped() : "";
    long[] place =
        saved.matches("([0-9]{1,18} ){3}[0-9]{1,18}\n")
            ? Stream.of(saved.strip().split(" ")).mapToLong(Long::parseLong).toArray()
            : new long[4];
    long rate = settings.logBytesPerSecond();
    stdout = new OutputCursor(files.stdout(), place[0], place[1], rate, clockMs());
    stderr = new OutputCursor(files.stderr(), place[2], place[3], rate, clockMs());
  }

  static long clockMs() {
    return System.nanoTime() / 1_000_000;
  }

  long attemptId() {
    return record.attemptId();
  }

  /** An attempt that never {@code started} has no output, whatever its directory holds. */
  void end(boolean started) {
    this.started = started;
    ended = true;
  }

  /** True if a file was emptied. */
  boolean trim(long maxBytes) {
    boolean trimmed = stdout.trim(maxBytes);
    return stderr.trim(maxBytes) || trimmed;
  }

  /** What may be shipped now. After the attempt's end, the final call gives the last chunk. */
  List<LogChunk> next(long nowMs) {
    boolean ending = ended;
    List<LogChunk> chunks = new ArrayList<>();
    boolean drained = true;
    if (started) {
      drained = read(stdout, LogStream.STDOUT, ending, nowMs, chunks);
      drained &= read(stderr, LogStream.STDERR, ending, nowMs, chunks);
    }
    if (ending && drained) {
      if (chunks.isEmpty()) {
        chunks.add(chunk(LogStream.STDOUT, stdout.offset(), ByteBuffer.allocate(0)));
      }
      chunks.get(chunks.size() - 1).setLast(true);
    }
    return chunks;
  }

  void savePlace() {
    files.writeShipped(stdout.save() + " " + stderr.save() + "\n");
  }

  private boolean read(
      OutputCursor cursor, LogStream stream, boolean ending, long nowMs, List<LogChunk> chunks) {
    for (int i = 0; i < PIECES_AT_ONCE; i++) {
      OutputCursor.Piece piece = cursor.next(ending, nowMs);
      if (piece == null) {
        return true;
      }
      chunks.add(chunk(stream, piece.offset(), piece.data()));
    }
    return false;
  }

  private LogChunk chunk(LogStream stream, long offset, ByteBuffer data) {
    LogChunk chunk = new LogChunk();
    chunk.setPool(pool);
    chunk.setNode(node);
    chunk.setJob(record.job());
    chunk.setJobId(record.jobId());
    chunk.setInstance(record.instance());
    chunk.setAttemptId(record.attemptId());
    chunk.setStream(stream);
    chunk.setOffset(offset);
    chunk.setData(data);
    return chunk;
  }
}
