package dev.berth.gateway.view;

import java.nio.ByteBuffer;

/** Finds where the last lines of some output begin, given its chunks from the newest back. */
final class OutputTail {
  private static final int MAX_BYTES = 1 << 20;

  private int linesWanted;
  private long bytes;
  private long offset;
  private int cut;

  OutputTail(int lines, long endOffset) {
    this.linesWanted = lines;
    this.offset = endOffset;
  }

  /** Returns whether older chunks are wanted too. */
  boolean add(long chunkOffset, ByteBuffer data) {
    if (linesWanted == 0) {
      return false;
    }
    offset = chunkOffset;
    for (cut = data.remaining(); cut > 0; cut--) {
      // The newline that ends the output begins no line.
      boolean lineBegins = bytes > 0 && data.get(data.position() + cut - 1) == '\n';
      linesWanted -= lineBegins ? 1 : 0;
      if (linesWanted == 0 || bytes++ == MAX_BYTES) {
        return false;
      }
    }
    return true;
  }

  /** The offset in the topic of the first chunk to show. */
  long offset() {
    return offset;
  }

  /** How many of a chunk's first bytes come before the tail. */
  int hiddenBytes(long chunkOffset) {
    if (chunkOffset == offset) {
      return cut;
    }
    return chunkOffset < offset ? Integer.MAX_VALUE : 0;
  }
}
