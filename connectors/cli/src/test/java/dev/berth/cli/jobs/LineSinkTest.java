package dev.berth.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    LogSink sink = LogSink.to(out, /* numbered= */ true, /* plain= */ false, /* live= */ false);
    sink.write(from(0), "one ".getBytes(UTF_8));
    sink.write(from(1), "other\nunfinished".getBytes(UTF_8));
    sink.write(from(0), "line\n".getBytes(UTF_8));
    sink.finish();

    assertThat(written.toString(UTF_8)).isEqualTo("[1] other\n[0] one line\n[1] unfinished\n");
  }

  @Test
  void holdsBackOnlySoManyUnfinishedLines() {
    LogSink sink = LogSink.to(out, /* numbered= */ true, /* plain= */ false, /* live= */ false);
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
    LogSink sink = LogSink.to(out, /* numbered= */ false, /* plain= */ true, /* live= */ false);
    for (int i = 0; i < bytes.length; i++) {
      sink.write(from(0), Arrays.copyOfRange(bytes, i, i + 1));
    }

    assertThat(written.toString(UTF_8)).isEqualTo("grün\t]0;title\n");
  }

  @Test
  void aProgressBarMovesOnTheLastRowWhileOtherLinesPassAboveIt() {
    LogSink sink = LogSink.to(out, /* numbered= */ true, /* plain= */ true, /* live= */ true);

    sink.write(from(0), "\rstep 1 of many".getBytes(UTF_8));
    assertThat(screen()).containsExactly("[0] step 1 of many");
    sink.write(from(0), "\r\033[Kstep 2\r".getBytes(UTF_8));
    assertThat(screen()).containsExactly("[0] step 2");
    sink.write(from(1), "hi\r\n".getBytes(UTF_8));
    assertThat(screen()).containsExactly("[1] hi", "[0] step 2");
    sink.write(from(1), "loading..".getBytes(UTF_8));
    assertThat(screen()).containsExactly("[1] hi", "[1] loading..");
    sink.write(from(0), "done\r\033[0m\n".getBytes(UTF_8));
    sink.finish();

    assertThat(screen()).containsExactly("[1] hi", "[0] done", "[1] loading..", "");
    assertThat(written.toString(UTF_8)).doesNotContain("\033");
  }

  @Test
  void aBarThatHasEndedIsItsLastStateOnATerminalAndAllOfItInAFile() {
    byte[] bar = "\r10%\r100%\n".getBytes(UTF_8);
    LogSink.to(out, /* numbered= */ true, /* plain= */ true, /* live= */ false).write(from(0), bar);
    LogSink.to(out, /* numbered= */ true, /* plain= */ false, /* live= */ false)
        .write(from(1), bar);

    assertThat(written.toString(UTF_8)).isEqualTo("[0] 100%\n[1] \r10%\r100%\n");
  }

  /** The rows that a terminal would show. */
  private List<String> screen() {
    List<String> rows = new ArrayList<>();
    for (String line : written.toString(UTF_8).split("\n", -1)) {
      StringBuilder row = new StringBuilder();
      for (String frame : line.split("\r", -1)) {
        row.replace(0, frame.length(), frame);
      }
      rows.add(row.toString().stripTrailing());
    }
    return rows;
  }
}
