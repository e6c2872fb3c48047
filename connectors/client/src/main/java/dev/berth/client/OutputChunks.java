package dev.berth.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.schemas.spec.Specs;
import java.io.ByteArrayOutputStream;

/** Puts one attempt's output together. An agent that restarts may send some of it again. */
final class OutputChunks {
  private static final int MAX_BYTES = 64 << 20;

  private static final class Stream {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long nextOffset;
  }

  private final Stream stdout = new Stream();
  private final Stream stderr = new Stream();
  private boolean gap;
  private boolean ended;

  void add(LogChunk chunk) {
    Stream stream = chunk.getStream() == LogStream.STDERR ? stderr : stdout;
    byte[] data = Specs.bytesOf(chunk.getData());
    gap |= chunk.getOffset() > stream.nextOffset;
    ended |= chunk.getLast();
    int known = (int) Math.max(0, Math.min(data.length, stream.nextOffset - chunk.getOffset()));
    stream.bytes.write(data, known, data.length - known);
    stream.nextOffset = Math.max(stream.nextOffset, chunk.getOffset() + data.length);
    if (stream.bytes.size() > MAX_BYTES) {
      throw new BerthException("the output is over 64 MiB; read it with `berth logs`", null);
    }
  }

  boolean hasEnded() {
    return ended;
  }

  TaskOutput output() {
    return new TaskOutput(
        stdout.bytes.toString(UTF_8), stderr.bytes.toString(UTF_8), ended && !gap);
  }
}
