package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Placement;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The highest id and the latest placement among the attempts that have been closed, in a file with
 * the line {@code ID PLACED_MS}. It outlasts their directories. Placements are read in order, so
 * one that is past neither figure has been dealt with before.
 */
final class ClosedMark {
  private final Path file;
  private long attemptId;
  private long placedMs;
  private boolean unsaved;

  ClosedMark(Path file) throws IOException {
    this.file = PrivateFiles.file(file);
    String line = new String(Files.readAllBytes(file), UTF_8);
    if (line.matches("[0-9]{1,18} [0-9]{1,18}\n")) {
      int space = line.indexOf(' ');
      attemptId = Long.parseLong(line.substring(0, space));
      placedMs = Long.parseLong(line.substring(space + 1).strip());
    } else {
      Files.writeString(file, "");
    }
  }

  long attemptId() {
    return attemptId;
  }

  boolean covers(Placement placement) {
    return placement.getPlacedMs() != 0
        && placement.getPlacedMs() <= placedMs
        && placement.getAttemptId() <= attemptId;
  }

  void raise(Attempt closed) {
    attemptId = Math.max(attemptId, closed.record().attemptId());
    placedMs = Math.max(placedMs, closed.placedMs());
    unsaved = true;
  }

  /** Writes over the old line, which is never longer, so no crash or full disk leaves none. */
  void save() {
    if (unsaved) {
      unsaved = false;
      try {
        Files.writeString(file, attemptId + " " + placedMs + "\n", StandardOpenOption.WRITE);
      } catch (IOException e) {
        Agent.LOG.debug("cannot write to {}", file, e);
      }
    }
  }
}
