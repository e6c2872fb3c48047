package dev.berth.schemas.host;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps files and directories from other accounts, whatever the umask is or once was. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> OWNER = Set.copyOf(fromString("rwx------"));

  /** Marks a directory that is meant for everyone, such as /tmp. */
  private static final int STICKY = 1 << 9;

  private PrivateFiles() {}

  /** Makes a private directory, or closes the one that is there. New parents are ordinary. */
  public static Path directory(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path.toAbsolutePath().resolve("..").normalize());
      Files.createDirectories(path, asFileAttribute(OWNER));
    }
    return restrict(path);
  }

  /**
   * Like {@link #directory}, but one that is not {@link #isDedicated dedicated} keeps its mode, so
   * the caller must close what it keeps there.
   */
  public static Path dataDirectory(Path path, Pattern content) throws IOException {
    return !Files.isDirectory(path) || isDedicated(path, content) ? directory(path) : path;
  }

  /**
   * Whether a directory's mode is ours to set: it holds only names that match, and this account may
   * change it. A home or project directory that was named for data is not.
   */
  public static boolean isDedicated(Path directory, Pattern content) throws IOException {
    long uid = Integer.toUnsignedLong((int) Files.getAttribute(directory, "unix:uid"));
    boolean sticky = ((int) Files.getAttribute(directory, "unix:mode") & STICKY) != 0;
    try (Stream<Path> entries = Files.list(directory)) {
      return !sticky
          && new UnixAccount(uid).trusts(UnixAccount.own())
          && entries
              .map(entry -> entry.getFileName().toString())
              .allMatch(name -> name.equals("lost+found") || content.matcher(name).matches());
    }
  }

  /** Makes an empty private file, or closes the one that is there and keeps its content. */
  public static Path file(Path path) throws IOException {
    try {
      return Files.createFile(path, asFileAttribute(fromString("rw-------")));
    } catch (FileAlreadyExistsException e) {
      return restrict(path);
    }
  }

  /** Takes every right to a file or directory from all but its owner, whose rights stay. */
  public static Path restrict(Path path) throws IOException {
    Set<PosixFilePermission> rights = new HashSet<>(Files.getPosixFilePermissions(path));
    return rights.retainAll(OWNER) ? Files.setPosixFilePermissions(path, rights) : path;
  }
}
