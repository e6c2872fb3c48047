package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Writes whole lines, so that those of different instances do not run into each other. */
final class LineSink implements LogSink {
  private static final int LONGEST_LINE_BYTES = 1 << 20;

  /** Past either of these, the unfinished lines are ended, so that memory is bounded. */
  private static final int MOST_UNFINISHED = 20_000;

  private static final int MOST_UNFINISHED_BYTES = 16 << 20;

  /** Escape sequences such as colours, then any control or direction mark but the tab. */
  private static final Pattern CONTROLS =
      Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\t]]");

  private record Unfinished(String prefix, ByteArrayOutputStream bytes) {}

  private final PrintStream out;
  private final Function<JsonNode, String> prefix;
  private final boolean plain;
  private final Map<String, Unfinished> unfinished = new LinkedHashMap<>();
  private long unfinishedBytes;

  /** With {@code plain}, nothing in the output can act on a terminal. */
  LineSink(PrintStream out, Function<JsonNode, String> prefix, boolean plain) {
    this.out = out;
    this.prefix = prefix;
    this.plain = plain;
  }

  @Override
  public void write(JsonNode piece, byte[] data) {
    String source = LogSink.sourceOf(piece);
    Unfinished line =
        unfinished.computeIfAbsent(
            source, unused -> new Unfinished(prefix.apply(piece), new ByteArrayOutputStream()));
    ByteArrayOutputStream finished = new ByteArrayOutputStream();
    unfinishedBytes -= line.bytes().size();
    if (piece.path("skipped").asLong() > 0 && line.bytes().size() > 0) {
      end(line, finished);
    }
    for (byte next : data) {
      if (next != '\n') {
        line.bytes().write(next);
      }
      if (next == '\n' || line.bytes().size() >= LONGEST_LINE_BYTES) {
        end(line, finished);
      }
    }
    if (line.bytes().size() == 0) {
      unfinished.remove(source);
    }
    unfinishedBytes += line.bytes().size();
    raw(finished);
    if (unfinished.size() > MOST_UNFINISHED || unfinishedBytes > MOST_UNFINISHED_BYTES) {
      finish();
    }
  }

  @Override
  public void finish() {
    ByteArrayOutputStream finished = new ByteArrayOutputStream();
    unfinished.values().forEach(line -> end(line, finished));
    unfinished.clear();
    unfinishedBytes = 0;
    raw(finished);
  }

  private void end(Unfinished line, ByteArrayOutputStream finished) {
    finished.writeBytes(line.prefix().getBytes(UTF_8));
    finished.writeBytes(
        plain
            ? CONTROLS.matcher(line.bytes().toString(UTF_8)).replaceAll("").getBytes(UTF_8)
            : line.bytes().toByteArray());
    finished.write('\n');
    line.bytes().reset();
  }

  private void raw(ByteArrayOutputStream bytes) {
    out.writeBytes(bytes.toByteArray());
    out.flush();
  }
}
