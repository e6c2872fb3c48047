package dev.berth.agent.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lease as supervisors and the next agent read it, in a file with the line {@code INCARNATION
 * BOOT_ID UPTIME_MS}. That is overwritten in place, which a full disk does not prevent.
 */
public final class LeaseFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseFile.class);
  private final FileChannel file;
  private final String holder;
  private final OptionalLong found;

  public LeaseFile(Path path, String incarnation, String bootId) throws IOException {
    file = FileChannel.open(PrivateFiles.file(path), StandardOpenOption.WRITE);
    holder = incarnation + " " + bootId + " ";
    String line = new String(Files.readAllBytes(path), UTF_8).strip();
    if (line.startsWith(holder) && line.substring(holder.length()).matches("[0-9]{1,18}")) {
      found = OptionalLong.of(Long.parseLong(line.substring(holder.length())));
    } else {
      found = OptionalLong.empty();
      file.truncate(0);
    }
  }

  /** What an earlier agent of this incarnation and boot last wrote. */
  public OptionalLong found() {
    return found;
  }

  public void write(long sentMs) {
    try {
      file.write(ByteBuffer.wrap((holder + sentMs + "\n").getBytes(UTF_8)), 0);
    } catch (IOException e) {
      LOG.error("cannot write the lease, so tasks with onDisconnect: stop will stop", e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
