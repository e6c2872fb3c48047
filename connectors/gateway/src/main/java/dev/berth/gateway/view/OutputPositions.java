package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a reader has come in each attempt's streams, since a restarted agent sends some output
 * again. An attempt that has closed costs one bit, so a million of them fit.
 */
final class OutputPositions {
  private static final int BLOCK = 1 << 10;

  private record Source(long attemptId, LogStream stream) {}

  private final Map<Source, Long> nextOffsets = new HashMap<>();
  private final Map<Long, BitSet> closedByBlock = new HashMap<>();

  /** Where the chunk's stream had come to; null if this is its first. */
  @Nullable Long before(LogChunk chunk) {
    return isClosed(chunk.getAttemptId())
        ? Long.valueOf(Long.MAX_VALUE)
        : nextOffsets.get(new Source(chunk.getAttemptId(), chunk.getStream()));
  }

  void advance(LogChunk chunk) {
    long attemptId = chunk.getAttemptId();
    if (chunk.getLast()) {
      closedByBlock.computeIfAbsent(attemptId / BLOCK, block -> new BitSet()).set(bit(attemptId));
      for (LogStream stream : LogStream.values()) {
        nextOffsets.remove(new Source(attemptId, stream));
      }
    } else if (!isClosed(attemptId)) {
      long end = chunk.getOffset() + chunk.getData().remaining();
      nextOffsets.merge(new Source(attemptId, chunk.getStream()), end, Math::max);
    }
  }

  /** Whether the attempt's last chunk has been seen. */
  boolean isClosed(long attemptId) {
    BitSet block = closedByBlock.get(attemptId / BLOCK);
    return block != null && block.get(bit(attemptId));
  }

  private static int bit(long attemptId) {
    return Math.floorMod(attemptId, BLOCK);
  }
}
