package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Finds where the last lines of some output begin, given its chunks from the newest back. */
final class OutputTail {
  private static final int MOST_SOURCES = 10_000;

  /** A chunk's position in the topic, and how many of its first bytes are left out. */
  record Start(long position, int cut) {
    static final Start BEGINNING = new Start(0, 0);
    static final Start NEVER = new Start(Long.MAX_VALUE, 0);
  }

  private record Source(long attemptId, long placedMs, LogStream stream) {}

  /** Where the counted part of each stream begins, so that a repeated chunk counts once. */
  private final Map<Source, Long> countedFrom = new HashMap<>();

  private long linesWanted;
  private long bytesWanted;
  private boolean atEnd = true;
  private Start start;

  OutputTail(OutputQuery query, long endPosition) {
    linesWanted = query.tail() == null ? Long.MAX_VALUE : query.tail();
    bytesWanted = Objects.requireNonNullElse(query.tailBytes(), Long.MAX_VALUE);
    start = wantsMore() ? Start.BEGINNING : new Start(endPosition, 0);
  }

  boolean wantsMore() {
    return linesWanted > 0 && bytesWanted > 0;
  }

  void add(long position, LogChunk chunk) {
    if (countedFrom.size() > MOST_SOURCES) {
      countedFrom.clear();
    }
    Source source = new Source(chunk.getAttemptId(), chunk.getPlacedMs(), chunk.getStream());
    long freshBytes = countedFrom.getOrDefault(source, Long.MAX_VALUE) - chunk.getOffset();
    ByteBuffer data = chunk.getData();
    if (data.hasRemaining()) {
      countedFrom.merge(source, chunk.getOffset(), Math::min);
    }
    for (int cut = (int) Math.max(0, Math.min(data.remaining(), freshBytes)); cut > 0; cut--) {
      // The newline that ends the output begins no line.
      if (!atEnd && data.get(data.position() + cut - 1) == '\n' && --linesWanted == 0) {
        start = new Start(position, cut);
        return;
      }
      atEnd = false;
      if (--bytesWanted == 0) {
        start = new Start(position, cut - 1);
        return;
      }
    }
  }

  /** The beginning, if the output is no longer than the tail. */
  Start start() {
    return start;
  }
}
