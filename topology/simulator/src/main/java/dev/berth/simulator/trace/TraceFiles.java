package dev.berth.simulator.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** What the readers of traces share: opening a file, whole numbers, and errors with a line. */
final class TraceFiles {
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private TraceFiles() {}

  /** Reads UTF-8, through gzip if the name ends in {@code .gz}. */
  static BufferedReader open(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      InputStream plain = file.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes;
      BufferedReader text = new BufferedReader(new InputStreamReader(plain, UTF_8));
      text.mark(1);
      if (text.read() != BYTE_ORDER_MARK) {
        text.reset();
      }
      return text;
    } catch (IOException unreadable) {
      bytes.close();
      throw unreadable;
    }
  }

  static long number(String meaning, String text, long least, long most) {
    long value;
    try {
      value = Long.parseLong(text.strip());
    } catch (NumberFormatException notWhole) {
      throw Refusal.invalid(meaning + ": expected a whole number, found " + Text.quote(text));
    }
    if (value < least || value > most) {
      throw Refusal.invalid(
          "%s: expected %d to %d, found %d".formatted(meaning, least, most, value));
    }
    return value;
  }

  static Refusal at(Path file, int line, Refusal refusal) {
    return new Refusal(refusal.code(), file + ":" + line + ": " + refusal.getMessage());
  }

  /** The file system's errors name their file already; a broken gzip stream's do not. */
  static Refusal explain(Path file, IOException unreadable) throws FileSystemException {
    if (unreadable instanceof FileSystemException named) {
      throw named;
    }
    return Refusal.invalid(file + ": cannot be read to its end: " + unreadable);
  }
}
