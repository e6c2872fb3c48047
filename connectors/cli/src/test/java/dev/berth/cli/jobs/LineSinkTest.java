package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class LineSinkTest {
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final PrintStream out = new PrintStream(written, true, UTF_8);

  private static JsonNode from(int instance) {
    return Json.object()
        .put("instance", instance)
        .put("attemptId", instance)
        .put("stream", "stdout");
  }

  @Test
  void linesOfDifferentInstancesStayApart() {
    LogSink sink = LogSink.to(out, /* numbered= */ true, /* plain= */ false);
    sink.write(from(0), "one ".getBytes(UTF_8));
    sink.write(from(1), "other\nunfinished".getBytes(UTF_8));
    sink.write(from(0), "line\n".getBytes(UTF_8));
    sink.finish();

    assertThat(written.toString(UTF_8)).isEqualTo("[1] other\n[0] one line\n[1] unfinished\n");
  }

  @Test
  void holdsBackOnlySoManyUnfinishedLines() {
    LogSink sink = LogSink.to(out, /* numbered= */ true, /* plain= */ false);
    for (int instance = 0; instance < 50_000; instance++) {
      sink.write(from(instance), "no newline".getBytes(UTF_8));
    }
    assertThat(written.toString(UTF_8).lines().count()).isGreaterThanOrEqualTo(30_000);
    sink.finish();

    assertThat(written.toString(UTF_8).lines().distinct().count()).isEqualTo(50_000);
  }

  @Test
  void plainOutputKeepsTextHoweverItIsCutAndLosesControls() {
    byte[] bytes = "\033[31mgrün\033[0m\t\033]0;title\007\233\n".getBytes(UTF_8);
    LogSink sink = LogSink.to(out, /* numbered= */ false, /* plain= */ true);
    for (int i = 0; i < bytes.length; i++) {
      sink.write(from(0), Arrays.copyOfRange(bytes, i, i + 1));
    }

    assertThat(written.toString(UTF_8)).isEqualTo("grün\t]0;title\n");
  }
}
