package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a reader has come in each attempt's streams, since a restarted agent sends some output
 * again. Of attempts that had the same id, the one placed last counts. An attempt that has closed
 * costs one number, so a million of them fit.
 */
final class OutputPositions {
  private static final int BLOCK = 64;

  /** Stands for a closed attempt's unknown time of placement, which matches any. */
  private static final long ANY_MS = Long.MAX_VALUE;

  /** An attempt whose last chunk has not been seen. */
  static final class Open {
    final long attemptId;
    final int instance;
    final String node;
    long heardMs;
    private final long placedMs;
    private final Map<LogStream, Long> nextOffsets = new EnumMap<>(LogStream.class);

    private Open(LogChunk chunk) {
      attemptId = chunk.getAttemptId();
      instance = chunk.getInstance();
      node = chunk.getNode();
      placedMs = chunk.getPlacedMs();
    }
  }

  private final Map<Long, Open> open = new HashMap<>();
  private final Map<Long, long[]> closedPlacedMsByBlock = new HashMap<>();
  private long attempts;

  /** Where the chunk's stream had come to; null if this is its first. */
  @Nullable Long before(LogChunk chunk) {
    if (isSpent(chunk)) {
      return Long.MAX_VALUE;
    }
    Open known = open.get(chunk.getAttemptId());
    return known == null || isLater(chunk.getPlacedMs(), known.placedMs)
        ? null
        : known.nextOffsets.get(chunk.getStream());
  }

  void advance(LogChunk chunk, long heardMs) {
    if (isSpent(chunk)) {
      return;
    }
    long attemptId = chunk.getAttemptId();
    Open known = open.get(attemptId);
    if (known == null || isLater(chunk.getPlacedMs(), known.placedMs)) {
      known = new Open(chunk);
      open.put(attemptId, known);
      attempts++;
    }
    known.heardMs = heardMs;
    long end = chunk.getOffset() + chunk.getData().remaining();
    known.nextOffsets.merge(chunk.getStream(), end, Math::max);
    if (chunk.getLast()) {
      open.remove(attemptId);
      long[] block = closedPlacedMsByBlock.computeIfAbsent(attemptId / BLOCK, n -> new long[BLOCK]);
      block[Math.floorMod(attemptId, BLOCK)] =
          chunk.getPlacedMs() > 0 ? chunk.getPlacedMs() : ANY_MS;
    }
  }

  /** Whether the attempt's last chunk has been seen. */
  boolean isClosed(long attemptId, long placedMs) {
    long[] block = closedPlacedMsByBlock.get(attemptId / BLOCK);
    long closedMs = block == null ? 0 : block[Math.floorMod(attemptId, BLOCK)];
    return closedMs > 0 && closedMs >= placedMs;
  }

  boolean isOpen(long attemptId) {
    return open.containsKey(attemptId);
  }

  Collection<Open> open() {
    return open.values();
  }

  /** How many have been heard from. */
  long attempts() {
    return attempts;
  }

  /** Whether the chunk's attempt has closed, or a later one has its id. */
  private boolean isSpent(LogChunk chunk) {
    Open known = open.get(chunk.getAttemptId());
    return known == null
        ? isClosed(chunk.getAttemptId(), chunk.getPlacedMs())
        : isLater(known.placedMs, chunk.getPlacedMs());
  }

  /** A time of 0 is unknown, and neither earlier nor later than another. */
  static boolean isLater(long placedMs, long thanMs) {
    return thanMs != 0 && placedMs > thanMs;
  }
}
