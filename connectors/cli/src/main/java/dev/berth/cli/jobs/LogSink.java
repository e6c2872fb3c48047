package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import java.io.PrintStream;

/** Where pieces of task output go. A piece is the gateway's LogLine. */
interface LogSink {
  /** Takes a piece and its bytes. */
  void write(JsonNode piece, byte[] data);

  default void finish() {}

  /** Names one stream of one attempt. */
  static String sourceOf(JsonNode piece) {
    return piece.path("attemptId").asText() + "/" + piece.path("stream").asText();
  }

  static LogSink json() {
    return (piece, data) -> Json.print(piece);
  }

  /** The bytes as they are. */
  static LogSink raw(PrintStream out) {
    return (piece, data) -> {
      out.writeBytes(data);
      out.flush();
    };
  }

  /** Whole lines, with nothing in them that could act on a terminal. */
  static LogSink indented(PrintStream out) {
    return new LineSink(out, piece -> "  ", /* plain= */ true, /* live= */ false);
  }

  /**
   * With {@code numbered}, each line begins with its instance. For the rest see {@link LineSink}.
   */
  static LogSink to(PrintStream out, boolean numbered, boolean plain, boolean live) {
    if (!numbered && !plain) {
      return raw(out);
    }
    return new LineSink(
        out, piece -> numbered ? "[" + piece.path("instance").asInt() + "] " : "", plain, live);
  }

  /** Keeps a task's stdout and stderr apart. */
  static LogSink split(LogSink stdout, LogSink stderr) {
    return new LogSink() {
      @Override
      public void write(JsonNode piece, byte[] data) {
        (piece.path("stream").asText().equals("stderr") ? stderr : stdout).write(piece, data);
      }

      @Override
      public void finish() {
        stdout.finish();
        stderr.finish();
      }
    };
  }
}
