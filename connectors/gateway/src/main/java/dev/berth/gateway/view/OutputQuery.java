package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which part of a job's output is wanted.
 *
 * @param tail begin no more than this many lines before the end
 * @param tailBytes the same in bytes
 * @param from begin at the piece that had this position, whatever the tail
 * @param fromMs that piece's time, which finds the place if positions have changed their meaning
 * @param marks give an empty piece where an attempt's output ends
 */
public record OutputQuery(
    @Nullable Integer instance,
    @Nullable Long attemptId,
    Set<LogStream> streams,
    @Nullable Integer tail,
    @Nullable Long tailBytes,
    @Nullable Long from,
    @Nullable Long fromMs,
    boolean marks,
    boolean follow) {

  boolean hasTail() {
    return from == null && (tail != null || tailBytes != null);
  }

  boolean covers(int anInstance, long anAttemptId) {
    return (instance == null || instance == anInstance)
        && (attemptId == null || attemptId == anAttemptId);
  }

  boolean shows(LogChunk chunk) {
    return covers(chunk.getInstance(), chunk.getAttemptId()) && streams.contains(chunk.getStream());
  }
}
