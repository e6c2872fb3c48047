package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import java.io.PrintStream;
import java.util.function.Function;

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

  static LogSink lines(PrintStream out, Function<JsonNode, String> prefix, boolean plain) {
    return new LineSink(out, prefix, plain);
  }

  /** With {@code numbered}, each line begins with its instance. */
  static LogSink to(PrintStream out, boolean numbered, boolean plain) {
    if (!numbered && !plain) {
      return raw(out);
    }
    return lines(out, piece -> numbered ? "[" + piece.path("instance").asInt() + "] " : "", plain);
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
