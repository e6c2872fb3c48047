package dev.berth.agent.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Placement;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The highest id and the latest placement among the attempts that the node has had, in a file with
 * the line {@code ID PLACED_MS}. It outlasts their directories. Placements are read in order, so
 * one that is past neither figure has been dealt with before.
 */
public final class HighestAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(HighestAttempt.class);

  private record Highest(long attemptId, long placedMs) {
    Highest and(long otherId, long otherMs) {
      return new Highest(Math.max(attemptId, otherId), Math.max(placedMs, otherMs));
    }
  }

  private final Path file;
  private Highest opened = new Highest(0, 0);
  private Highest saved;

  /** Leaves out this agent's open attempts, since placements of one moment come in any order. */
  private Highest covered;

  public HighestAttempt(Path file) throws IOException {
    this.file = PrivateFiles.file(file);
    String line = new String(Files.readAllBytes(file), UTF_8);
    if (line.matches("[0-9]{1,18} [0-9]{1,18}\n")) {
      String[] words = line.strip().split(" ", 2);
      opened = new Highest(Long.parseLong(words[0]), Long.parseLong(words[1]));
    } else {
      Files.writeString(file, "");
    }
    saved = opened;
    covered = opened;
  }

  public long attemptId() {
    return opened.attemptId();
  }

  public boolean covers(Placement placement) {
    return placement.getPlacedMs() != 0
        && placement.getPlacedMs() <= covered.placedMs()
        && placement.getAttemptId() <= covered.attemptId();
  }

  public void opened(long attemptId, long placedMs) {
    opened = opened.and(attemptId, placedMs);
  }

  public void closed(long attemptId, long placedMs) {
    opened(attemptId, placedMs);
    covered = covered.and(attemptId, placedMs);
  }

  /** Writes over the old line, which is never longer, so no crash or full disk leaves none. */
  public void save() {
    if (!saved.equals(opened)) {
      saved = opened;
      try {
        String line = saved.attemptId() + " " + saved.placedMs() + "\n";
        Files.writeString(file, line, StandardOpenOption.WRITE);
      } catch (IOException e) {
        LOG.debug("cannot write to {}", file, e);
      }
    }
  }
}
