package dev.berth.streams;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.DirectoryLock;
import dev.berth.schemas.host.PrivateFiles;
import dev.berth.schemas.host.UnixAccount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;

/**
 * The private directory {@code FILE.partial}, in which a backup is made before it takes its name.
 * What a killed run has left there goes at the next.
 */
final class BackupDraft implements AutoCloseable {
  private static final Pattern CONTENT = Pattern.compile("lock|backup|state");

  private final Path target;
  private final DirectoryLock lock;

  BackupDraft(Path named) throws IOException {
    boolean exists = Files.exists(named);
    if (exists && !BackupFile.isReplaceable(named)) {
      throw new SetupException(
          named + " exists and is not a backup, so it is not replaced; name another file");
    }
    target = exists ? named.toRealPath() : named.toAbsolutePath();
    Path directory = target.resolveSibling(target.getFileName() + ".partial");
    Path parent = Objects.requireNonNull(directory.getParent());
    if (!Files.isDirectory(parent)) {
      throw new SetupException(
          "there is no directory %s; make it or name another file".formatted(parent));
    }
    if (Files.exists(directory, LinkOption.NOFOLLOW_LINKS) && !isOwn(directory)) {
      throw new SetupException(directory + " is in the way; move it or name another file");
    }
    lock =
        DirectoryLock.tryTake(PrivateFiles.directory(directory), "lock")
            .orElseThrow(
                () ->
                    new SetupException(
                        "another backup is being written to " + named + "; wait for it"));
    Utils.delete(file().toFile());
    Utils.delete(scratch().toFile());
    PrivateFiles.file(file());
  }

  private static boolean isOwn(Path directory) throws IOException {
    return Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)
        && new UnixAccount(Integer.toUnsignedLong((int) Files.getAttribute(directory, "unix:uid")))
            .equals(UnixAccount.own())
        && PrivateFiles.isDedicated(directory, CONTENT);
  }

  Path file() {
    return lock.directory().resolve("backup");
  }

  Path scratch() {
    return lock.directory().resolve("state");
  }

  /** Reads the file back, and only then puts it in the place of the last one. */
  void publish() throws IOException {
    BackupFile.open(file()).close();
    Files.move(file(), target, StandardCopyOption.ATOMIC_MOVE);
    Utils.flushDir(target.getParent());
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      Utils.delete(lock.directory().toFile());
    }
  }
}
