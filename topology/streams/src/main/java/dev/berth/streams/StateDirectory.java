package dev.berth.streams;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps a scheduler's copy of the state, which holds {@code env} values, from other accounts. */
final class StateDirectory {
  private static final Pattern CONTENT = Pattern.compile("member-id.*|place.*|.*\\.scheduler");

  private StateDirectory() {}

  /**
   * Kafka Streams opens its directory and the application's below it to the group as it is made, so
   * the stores are closed before that, and those two after it.
   */
  static <T> T keepingPrivate(Path data, String applicationId, Supplier<T> makeStreams) {
    Path stores = data.resolve(applicationId);
    try {
      PrivateFiles.dataDirectory(data, CONTENT);
      try (Stream<Path> entries = Files.list(PrivateFiles.directory(stores))) {
        for (Path entry : entries.toList()) {
          PrivateFiles.restrict(entry);
        }
      }
      Object mode = Files.getAttribute(data, "unix:mode");
      try {
        return makeStreams.get();
      } finally {
        PrivateFiles.restrict(stores);
        if (!mode.equals(Files.getAttribute(data, "unix:mode"))) {
          Files.setAttribute(data, "unix:mode", mode);
        }
      }
    } catch (IOException e) {
      throw unusable(data, e);
    }
  }

  /** Whether a scheduler has run a partition of that application here. */
  static boolean hasState(Path data, String applicationId) throws IOException {
    Path stores = data.resolve(applicationId);
    if (!Files.isDirectory(stores)) {
      return false;
    }
    try (Stream<Path> entries = Files.list(stores)) {
      return entries.anyMatch(Files::isDirectory);
    }
  }

  static SetupException unusable(Path data, IOException cause) {
    return new SetupException(
        "cannot keep the scheduler's data in %s (%s); choose a directory that you own and can write to"
            .formatted(data, cause.getClass().getSimpleName()),
        cause);
  }
}
