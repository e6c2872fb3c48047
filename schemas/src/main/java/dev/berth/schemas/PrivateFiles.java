package dev.berth.schemas;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;

/** Keeps files and directories from other accounts, whatever the umask is or once was. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> OWNER = Set.copyOf(fromString("rwx------"));

  private PrivateFiles() {}

  /** Makes a private directory, or closes the one that is there. New parents are ordinary. */
  public static Path directory(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path.toAbsolutePath().resolve("..").normalize());
      Files.createDirectories(path, asFileAttribute(OWNER));
    }
    return restrict(path);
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
