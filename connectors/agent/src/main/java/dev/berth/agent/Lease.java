package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * When the last heartbeat that the broker acknowledged was sent. The scheduler counts from its
 * arrival, which is later, so a task stopped by this clock is gone before it is replaced.
 *
 * <p>Supervisors read it from a file with the line {@code INCARNATION BOOT_ID UPTIME_MS}. That is
 * overwritten in place, which a full disk does not prevent.
 */
final class Lease implements AutoCloseable {
  private static final long NEVER = Long.MIN_VALUE / 2;

  private final FileChannel file;
  private final String holder;

  /** From the length of a silence to the broker's time at its end. Longer ones are older. */
  private final NavigableMap<Long, Long> silences = new TreeMap<>();

  private long sentMs = NEVER;
  private long brokerTimeMs;

  Lease(Path path, String incarnation, String bootId) throws IOException {
    file = FileChannel.open(path, Set.of(CREATE, WRITE), AttemptFiles.PRIVATE);
    holder = incarnation + " " + bootId + " ";
    String line = new String(Files.readAllBytes(path), UTF_8).strip();
    if (line.startsWith(holder) && line.substring(holder.length()).matches("[0-9]{1,18}")) {
      sentMs = Long.parseLong(line.substring(holder.length()));
    } else {
      file.truncate(0);
    }
  }

  void renew(long sentMs, long acknowledgedMs, long brokerTimeMs) throws IOException {
    this.brokerTimeMs = brokerTimeMs;
    file.write(ByteBuffer.wrap((holder + sentMs + "\n").getBytes(UTF_8)), 0);
    long silenceMs = acknowledgedMs - this.sentMs;
    silences.headMap(silenceMs, true).clear();
    silences.put(silenceMs, brokerTimeMs);
    this.sentMs = sentMs;
  }

  /** The broker's time of the last acknowledged heartbeat, or 0 before the first. */
  long brokerTimeMs() {
    return brokerTimeMs;
  }

  boolean hasLapsed(long lengthMs, long nowMs) {
    return nowMs - sentMs >= lengthMs;
  }

  /**
   * Whether a lease of this length has held since a time of the broker's. If not, the scheduler may
   * have replaced what it placed then, and the order to stop it is still on its way.
   */
  boolean hasHeldSince(long brokerTimeMs, long lengthMs, long nowMs) {
    Map.Entry<Long, Long> lapse = silences.ceilingEntry(lengthMs);
    return !hasLapsed(lengthMs, nowMs) && (lapse == null || lapse.getValue() <= brokerTimeMs);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
