package dev.berth.agent.disk;

import dev.berth.schemas.host.PrivateFiles;
import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/** Reads what an ended task has left in {@code $BERTH_RESULT}, which may be any kind of file. */
public final class ResultFile {
  private ResultFile() {}

  /** Null if it has left none. */
  public static @Nullable ByteBuffer read(AttemptFiles files) throws IOException {
    Path closed = files.directory().resolve("result");
    Path kept = closed.resolve("value");
    if (Files.exists(files.result(), LinkOption.NOFOLLOW_LINKS)) {
      // Out of every task's reach first, so that what is checked is what is read.
      PrivateFiles.directory(closed);
      Files.move(files.result(), kept, StandardCopyOption.ATOMIC_MOVE);
    } else if (!Files.exists(kept, LinkOption.NOFOLLOW_LINKS)) {
      return null;
    }
    PosixFileAttributes found =
        Files.readAttributes(kept, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (!found.isRegularFile() || !found.owner().equals(Files.getOwner(files.work()))) {
      throw new IOException("left a $BERTH_RESULT that is not a plain file of its own");
    }
    if (found.size() > Limits.RESULT_BYTES) {
      throw new IOException(Limits.resultTooLarge(found.size()));
    }
    try (InputStream bytes = Files.newInputStream(kept)) {
      return ByteBuffer.wrap(bytes.readNBytes(Limits.RESULT_BYTES));
    }
  }
}
