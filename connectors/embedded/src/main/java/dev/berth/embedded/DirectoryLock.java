package dev.berth.embedded;

import dev.berth.schemas.PrivateFiles;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Keeps a directory to one broker. The operating system frees it when the process dies. */
record DirectoryLock(Path directory, FileChannel channel) {
  /** Closing any channel to a file drops this process's lock on it, so a second is never opened. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private static final Pattern CONTENT = Pattern.compile("broker\\.lock|logs(\\.new)?");

  static DirectoryLock take(Path data) {
    Path directory;
    try {
      directory = PrivateFiles.dataDirectory(data, CONTENT).toRealPath();
    } catch (IOException e) {
      throw unusable(data, e);
    }
    if (!HELD.add(directory)) {
      throw inUse(data);
    }
    FileChannel channel = null;
    try {
      Path file = directory.resolve("broker.lock");
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() != null) {
        return new DirectoryLock(directory, channel);
      }
    } catch (IOException e) {
      release(directory, channel);
      throw unusable(data, e);
    }
    release(directory, channel);
    throw inUse(data);
  }

  void release() {
    release(directory, channel);
  }

  private static void release(Path directory, @Nullable FileChannel channel) {
    Utils.closeQuietly(channel, "the lock on " + directory);
    HELD.remove(directory);
  }

  private static SetupException inUse(Path data) {
    return new SetupException(
        "the data directory %s is in use by another broker; stop it or choose another directory"
            .formatted(data));
  }

  private static SetupException unusable(Path data, IOException cause) {
    return new SetupException(
        "cannot use %s as a data directory; choose a directory that you can write to"
            .formatted(data),
        cause);
  }
}
