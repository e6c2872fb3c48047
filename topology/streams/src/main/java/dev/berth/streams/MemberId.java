package dev.berth.streams;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.UUID;

/**
 * A scheduler's name in its group, kept in its data directory. A copy of the directory gets a new
 * one, since two schedulers of one name would fence each other off.
 */
final class MemberId {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

  /** Where Kafka Streams keeps the id from which it makes its transactional ids. */
  private static final String PROCESS_ID_FILE = "kafka-streams-process-metadata";

  private MemberId() {}

  static String in(Path dataDir, String applicationId) {
    Path file = dataDir.resolve("member-id");
    Path placeFile = dataDir.resolve("place");
    try {
      String place = placeOf(Files.createDirectories(dataDir));
      if (!Files.exists(placeFile)) {
        write(placeFile, place);
      } else if (!Files.readString(placeFile).equals(place)) {
        Files.deleteIfExists(dataDir.resolve(applicationId).resolve(PROCESS_ID_FILE));
        Files.deleteIfExists(file);
        write(placeFile, place);
      }
      if (!Files.exists(file) || Files.size(file) == 0) {
        write(file, UUID.randomUUID() + "\n");
      }
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw StateDirectory.unusable(dataDir, e);
    }
  }

  /** A cloned machine has the same inodes, but on Linux another boot. */
  private static String placeOf(Path directory) throws IOException {
    return Files.readAttributes(directory, BasicFileAttributes.class).fileKey()
        + " "
        + (Files.exists(BOOT_ID) ? Files.readString(BOOT_ID) : "\n");
  }

  private static void write(Path file, String text) throws IOException {
    Path fresh =
        Files.createTempFile(
            file.toAbsolutePath().getParent(), file.getFileName().toString(), null);
    Files.move(Files.writeString(fresh, text), file, StandardCopyOption.ATOMIC_MOVE);
  }
}
