package dev.berth.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.gateway.json.JsonAnswers;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/**
 * An answer that goes on: server-sent events, lines of JSON or bare bytes. Writes block, so a slow
 * reader slows only itself and nothing piles up for it.
 */
public final class LiveAnswer implements AutoCloseable {
  public static final String EVENT_STREAM = "text/event-stream";

  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final OutputStream out;
  private final EndPoint socket;
  private final Runnable onClose;
  private long writtenAtNanos = System.nanoTime();

  LiveAnswer(OutputStream out, EndPoint socket, Runnable onClose) {
    this.out = out;
    this.socket = socket;
    this.onClose = onClose;
  }

  /** A server-sent event, after one field such as {@code id: 7} or {@code event: end}. */
  public void event(String field, Object data) throws IOException {
    write(field + "\ndata: ");
    line(data);
    write("\n");
  }

  public void line(Object json) throws IOException {
    write(JsonAnswers.bytes(json));
    write("\n");
  }

  public void write(byte[] bytes) throws IOException {
    out.write(bytes);
    writtenAtNanos = System.nanoTime();
  }

  /** Sends what was written, or after some quiet seconds a filler that readers ignore. */
  public void flush(String filler) throws IOException {
    if (System.nanoTime() - writtenAtNanos > KEEP_ALIVE_NANOS) {
      // Bare bytes have no filler whose failure would show that the reader has gone.
      if (socket.fill(BufferUtil.allocate(1)) != 0) {
        throw new EOFException("the reader has gone");
      }
      write(filler);
    }
    out.flush();
  }

  public void flushEvents() throws IOException {
    flush(":\n\n");
  }

  private void write(String text) throws IOException {
    write(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    onClose.run();
  }
}
