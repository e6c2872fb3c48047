package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which part of a job's output is wanted. {@code tail} counts lines. */
public record OutputQuery(
    @Nullable Integer instance,
    @Nullable Long attemptId,
    Set<LogStream> streams,
    @Nullable Integer tail,
    boolean follow) {

  boolean covers(int anInstance, long anAttemptId) {
    return (instance == null || instance == anInstance)
        && (attemptId == null || attemptId == anAttemptId);
  }

  boolean shows(LogChunk chunk) {
    return covers(chunk.getInstance(), chunk.getAttemptId()) && streams.contains(chunk.getStream());
  }
}
