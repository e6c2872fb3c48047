package dev.berth.schemas.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** An account of this machine. */
public record UnixAccount(long uid) {
  public static final UnixAccount ROOT = new UnixAccount(0);

  /** The one that this process runs as. */
  public static UnixAccount own() {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"), ISO_8859_1)) {
      String ids = status.filter(line -> line.startsWith("Uid:")).findFirst().orElseThrow();
      // The last id is the one that owns the process's files and sockets.
      return new UnixAccount(Long.parseLong(ids.substring(ids.lastIndexOf('\t') + 1)));
    } catch (IOException e) {
      throw new UncheckedIOException("Berth needs Linux with /proc mounted", e);
    }
  }

  /** Whether {@code other} could do all that this one can anyway. */
  public boolean trusts(UnixAccount other) {
    return equals(other) || other.equals(ROOT);
  }

  /** Asks getent, which also knows the accounts of a directory service. */
  public Optional<String> loginName() throws IOException {
    Process getent =
        new ProcessBuilder("getent", "passwd", Long.toString(uid))
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (InputStream out = getent.getInputStream()) {
      String entry = new String(out.readAllBytes(), UTF_8);
      int end = entry.indexOf(':');
      return end > 0 ? Optional.of(entry.substring(0, end)) : Optional.empty();
    }
  }

  @Override
  public String toString() {
    return "uid " + uid;
  }
}
