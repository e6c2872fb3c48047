package dev.berth.schemas.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Keeps a directory to one user at a time. The operating system frees it if the process dies. */
public final class DirectoryLock implements AutoCloseable {
  /** Closing any channel to a file drops this process's lock on it, so none is opened twice. */
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private DirectoryLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Locks the file {@code name} in a directory that exists. Empty if someone holds it. */
  public static Optional<DirectoryLock> tryTake(Path directory, String name) throws IOException {
    Path file = directory.toRealPath().resolve(name);
    synchronized (HELD) {
      if (HELD.contains(file)) {
        return Optional.empty();
      }
      FileChannel channel = FileChannel.open(PrivateFiles.file(file), StandardOpenOption.WRITE);
      try {
        if (channel.tryLock() == null) {
          return Optional.empty();
        }
        HELD.add(file);
        return Optional.of(new DirectoryLock(file, channel));
      } finally {
        if (!HELD.contains(file)) {
          channel.close();
        }
      }
    }
  }

  /** By its real path. */
  public Path directory() {
    return Objects.requireNonNull(file.getParent());
  }

  @Override
  public void close() {
    synchronized (HELD) {
      try (channel) {
        if (channel.isOpen()) {
          HELD.remove(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
