package dev.berth.agent.supply;

import dev.berth.agent.node.LaunchFailure;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Writes one task's files into a directory that the task cannot reach yet. Symbolic links are made
 * last, so nothing is ever written through one.
 */
final class FileTree {
  static final int MOST_ENTRIES = 200_000;
  private static final int MOST_LINK_CHARS = 16 << 20;
  private static final int MOST_PATH_CHARS = 4_096;
  private static final int BUFFER_BYTES = 64 << 10;

  private final Room room;
  private final Map<Path, Path> links = new LinkedHashMap<>();
  private long bytes;
  private int entries;
  private long linkChars;

  FileTree(Room room) {
    this.room = room;
  }

  /** Refuses a name that is absolute or has a {@code ..} in it. */
  static Path resolve(Path root, String name) {
    if (name.length() > MOST_PATH_CHARS) {
      throw LaunchFailure.ofJob("a path in it is longer than 4,096 characters");
    }
    if (name.startsWith("/") || List.of(name.split("/", -1)).contains("..")) {
      throw LaunchFailure.ofJob("the path %s leaves its directory".formatted(Text.quote(name)));
    }
    return root.resolve(name).normalize();
  }

  void directory(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      makeWayFor(path);
      Files.createDirectory(path);
    }
  }

  /** {@code size} is what the content claims, which only serves to refuse it early. */
  void file(Path path, InputStream content, long size, boolean executable)
      throws IOException, InterruptedException {
    room.require(bytes + Math.min(Math.max(0, size), Long.MAX_VALUE / 2));
    makeWayFor(path);
    byte[] buffer = new byte[BUFFER_BYTES];
    try (OutputStream file = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)) {
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        bytes += count;
        room.require(bytes);
        file.write(buffer, 0, count);
      }
    }
    Files.setPosixFilePermissions(
        path, PosixFilePermissions.fromString(executable ? "rwxr-xr-x" : "rw-r--r--"));
  }

  void hardLink(Path path, Path existing) throws IOException {
    makeWayFor(path);
    Files.createLink(path, existing);
  }

  /** A target may go up only at its start. After another link, {@code ..} could lead anywhere. */
  void link(Path root, Path path, String target) throws IOException {
    Path to = Path.of(target);
    int up =
        (int)
            Stream.of(target.split("/", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .takeWhile(".."::equals)
                .count();
    long allUp = Stream.of(target.split("/", -1)).filter(".."::equals).count();
    if (to.isAbsolute() || allUp > up || up >= path.getNameCount() - root.getNameCount()) {
      throw LaunchFailure.ofJob(
          "the link %s to %s leaves its directory"
              .formatted(Text.quote(root.relativize(path).toString()), Text.quote(target)));
    }
    makeWayFor(path);
    linkChars += path.toString().length() + target.length();
    if (linkChars > MOST_LINK_CHARS) {
      throw LaunchFailure.ofJob("the names of its links take more than 16 MiB");
    }
    links.put(path, to);
  }

  void finish() throws IOException {
    for (Map.Entry<Path, Path> link : links.entrySet()) {
      if (Files.exists(link.getKey(), LinkOption.NOFOLLOW_LINKS)) {
        throw LaunchFailure.ofJob(
            "a file would be written through the link "
                + Text.quote(String.valueOf(link.getKey().getFileName())));
      }
      Files.createSymbolicLink(link.getKey(), link.getValue());
    }
  }

  /** A later entry takes the place of an earlier file. */
  private void makeWayFor(Path path) throws IOException {
    if (++entries > MOST_ENTRIES) {
      throw LaunchFailure.ofJob("it unpacks to more than " + MOST_ENTRIES + " files");
    }
    directory(Objects.requireNonNull(path.getParent()));

    if (Files.isRegularFile(path)) {
      Files.delete(path);
    }
  }
}
