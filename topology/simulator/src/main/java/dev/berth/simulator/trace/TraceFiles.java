package dev.berth.simulator.trace;

import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** What the readers of traces share: opening a file, whole numbers, and errors with a line. */
final class TraceFiles {
  private static final int NUMBER_CHARS = 64;

  private TraceFiles() {}

  /** UTF-8 or what a byte order mark says, through gzip if the name ends in {@code .gz}. */
  static BufferedReader open(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(file.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      return new BufferedReader(
          new InputStreamReader(
              text, Objects.requireNonNullElse(text.getBOMCharsetName(), "UTF-8")));
    } catch (IOException unreadable) {
      bytes.close();
      throw unreadable;
    }
  }

  /** It may be written like {@code 1.0} or {@code 1.2E+04}. */
  static long number(String meaning, String text, long least, long most) {
    return rounded(meaning, text, least, most, RoundingMode.UNNECESSARY);
  }

  static long rounded(String meaning, String text, long least, long most, RoundingMode rounding) {
    String wanted = rounding == RoundingMode.UNNECESSARY ? "a whole number" : "a number";
    try {
      BigDecimal value = text.length() > NUMBER_CHARS ? null : new BigDecimal(text);
      if (value == null || Math.abs((long) value.scale()) > NUMBER_CHARS) {
        throw new NumberFormatException();
      }
      if (value.compareTo(BigDecimal.valueOf(least)) < 0
          || value.compareTo(BigDecimal.valueOf(most)) > 0) {
        throw Refusal.invalid(
            "%s: expected %d to %d, found %s".formatted(meaning, least, most, text));
      }
      return value.setScale(0, rounding).longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      throw Refusal.invalid(meaning + ": expected " + wanted + ", found " + Text.quote(text));
    }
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
