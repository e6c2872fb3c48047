package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.schemas.spec.Text;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes whole lines, so that those of different instances do not run into each other. */
final class LineSink implements LogSink {
  private static final int LONGEST_LINE_BYTES = 1 << 20;

  /** Past either of these, the unfinished lines are ended, so that memory is bounded. */
  private static final int MOST_UNFINISHED = 20_000;

  private static final int MOST_UNFINISHED_BYTES = 16 << 20;

  private static final int NARROW_ROW = 79;
  private static final int WIDEST_BAR = 300;

  /** Escape sequences such as colours, then any control or direction mark but the tab. */
  private static final Pattern CONTROLS =
      Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\t]]");

  private final PrintStream out;
  private final Function<JsonNode, String> prefix;
  private final boolean plain;
  private final boolean live;
  private final Map<String, Line> unfinished = new LinkedHashMap<>();
  private final LastRow lastRow = new LastRow();
  private @Nullable Line onLastRow;
  private long unfinishedBytes;

  /**
   * @param plain nothing in the output can act on a terminal
   * @param live the terminal's last row shows the unfinished line that changed last
   */
  LineSink(PrintStream out, Function<JsonNode, String> prefix, boolean plain, boolean live) {
    this.out = out;
    this.prefix = prefix;
    this.plain = plain;
    this.live = live;
  }

  @Override
  public void write(JsonNode piece, byte[] data) {
    String source = LogSink.sourceOf(piece);
    Line line = unfinished.computeIfAbsent(source, unused -> new Line(prefix.apply(piece)));
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    unfinishedBytes -= line.size();
    if (piece.path("skipped").asLong() > 0 && line.size() > 0) {
      end(line, output);
    }
    for (byte next : data) {
      if (next != '\n') {
        line.add(next);
      }
      if (next == '\n' || line.size() >= LONGEST_LINE_BYTES) {
        end(line, output);
      }
    }
    if (line.size() == 0) {
      unfinished.remove(source);
    } else if (live) {
      onLastRow = line;
    }
    if (onLastRow != null && onLastRow.size() > 0) {
      output.writeBytes(lastRow.show(onLastRow.sofar()).getBytes(UTF_8));
    }
    unfinishedBytes += line.size();
    raw(output);
    if (unfinished.size() > MOST_UNFINISHED || unfinishedBytes > MOST_UNFINISHED_BYTES) {
      finish();
    }
  }

  @Override
  public void finish() {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    unfinished.values().forEach(line -> end(line, output));
    unfinished.clear();
    unfinishedBytes = 0;
    raw(output);
  }

  private void end(Line line, ByteArrayOutputStream output) {
    if (plain || live) {
      output.writeBytes(lastRow.end(line.prefix + line.text()).getBytes(UTF_8));
    } else {
      output.writeBytes(line.prefix.getBytes(UTF_8));
      output.writeBytes(line.bytes.toByteArray());
      output.write('\n');
    }
    line.bytes.reset();
    line.lastFrame = "";
    line.redraws = false;
  }

  private void raw(ByteArrayOutputStream bytes) {
    out.writeBytes(bytes.toByteArray());
    out.flush();
  }

  /** On a terminal, what follows a carriage return takes the place of what came before it. */
  private final class Line {
    final String prefix;
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    String lastFrame = "";
    boolean redraws;

    Line(String prefix) {
      this.prefix = prefix;
    }

    int size() {
      return bytes.size() + lastFrame.length();
    }

    void add(byte next) {
      if (next == '\r' && (plain || live)) {
        lastFrame = text();
        bytes.reset();
        redraws = true;
      } else {
        bytes.write(next);
      }
    }

    String text() {
      String frame = bytes.toString(UTF_8);
      String visible = CONTROLS.matcher(frame).replaceAll("");
      if (visible.isEmpty()) {
        return plain ? lastFrame : lastFrame + frame;
      }
      return plain ? visible : frame;
    }

    /** A row that has wrapped cannot be drawn over. A bar is its task's to keep short enough. */
    String sofar() {
      return Text.clip(prefix + text(), redraws ? WIDEST_BAR : NARROW_ROW);
    }
  }
}
