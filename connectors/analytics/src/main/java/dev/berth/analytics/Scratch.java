package dev.berth.analytics;

import dev.berth.schemas.host.DirectoryLock;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;

/** A private temporary directory. Making one removes those that killed processes have left. */
final class Scratch implements AutoCloseable {
  private static final String PREFIX = "berth-history-";
  private static final String LOCK = "lock";

  private final DirectoryLock lock;

  Scratch(Path parent) throws IOException {
    Path directory = Files.createTempDirectory(parent, PREFIX);
    lock =
        DirectoryLock.tryTake(directory, LOCK)
            .orElseThrow(() -> new IOException("cannot lock " + directory));
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      others.forEach(this::removeIfAbandoned);
    }
  }

  Path directory() {
    return lock.directory();
  }

  private void removeIfAbandoned(Path other) {
    try {
      // One without a lock file is being made just now.
      if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
          && Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(directory()))
          && Files.exists(other.resolve(LOCK))) {
        Optional<DirectoryLock> abandoned = DirectoryLock.tryTake(other, LOCK);
        if (abandoned.isPresent()) {
          remove(abandoned.get());
        }
      }
    } catch (IOException ignored) {
      // Its owner, or another sweep, removed it meanwhile.
    }
  }

  private static void remove(DirectoryLock lock) throws IOException {
    try (lock) {
      Utils.delete(lock.directory().toFile());
    }
  }

  @Override
  public void close() throws IOException {
    remove(lock);
  }
}
