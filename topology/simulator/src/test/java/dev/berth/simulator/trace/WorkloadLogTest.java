package dev.berth.simulator.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.trace.WorkloadLog.Job;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadLogTest {
  private static final String LOG =
      """
      ; MaxProcs: 8
      ; MaxProcs: 4
      3 50 0 900 2 12.5 -1  4 600 -1 1 7 -1 -1 -1 -1 -1 -1
      1 10 0 100 6   -1 -1 -1  -1 -1 1 9 -1 -1 -1 -1 -1 -1

      2 20 0   0 1   -1 -1  1  60 -1 1 7 -1 -1 -1 -1 -1 -1
      4 60 0  10 9   -1 -1  9  60 -1 1 7 -1 -1 -1 -1 -1 -1
      5 70 0  10 0   -1 -1 -1  60 -1 1 7 -1 -1 -1 -1 -1 -1 extra
      """;
  private static final WorkloadLog EXPECTED =
      new WorkloadLog(
          8, List.of(new Job(1, 10, 100, 100, 6, 9), new Job(3, 50, 600, 600, 4, 7)), 3);

  @TempDir Path folder;

  private WorkloadLog read(String name, String text) throws IOException {
    return WorkloadLog.read(Files.writeString(folder.resolve(name), text));
  }

  @Test
  void sortsJobsCutsThemAtTheirLimitAndCountsTheImpossible() throws IOException {
    assertThat(read("log.swf", LOG)).isEqualTo(EXPECTED);
  }

  @Test
  void readsWindowsText() throws IOException {
    assertThat(read("log.swf", "\uFEFF" + LOG.replace("\n", "\r\n"))).isEqualTo(EXPECTED);
  }

  @Test
  void readsWhatPowerShellRedirects() throws IOException {
    Path file =
        Files.writeString(folder.resolve("log.swf"), "\uFEFF" + LOG, StandardCharsets.UTF_16LE);

    assertThat(WorkloadLog.read(file)).isEqualTo(EXPECTED);
  }

  @Test
  void roundsTimesUp() throws IOException {
    assertThat(
            read("log.swf", "; MaxProcs: 4\n1.0 9.5 -1 0.25 2.00 -1 -1 -1.00 1.2E+02 -1 1 3")
                .jobs())
        .containsExactly(new Job(1, 10, 1, 120, 2, 3));
  }

  @Test
  void takesMaxNodesOnlyForLackOfMaxProcs() throws IOException {
    assertThat(read("log.swf", "; MaxNodes: 2\n" + LOG)).isEqualTo(EXPECTED);
    assertThat(read("log.swf", "; MaxNodes: many\n" + LOG)).isEqualTo(EXPECTED);
    assertThat(
            read(
                "log.swf",
                "; MaxProcs: -1\n"
                    + LOG.replace("MaxProcs: 8", "MaxNodes: 8 (6 2)").replace("MaxProcs", "Note")))
        .isEqualTo(EXPECTED);
  }

  @Test
  void readsGzip() throws IOException {
    Path file = folder.resolve("log.swf.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(LOG.getBytes(UTF_8));
    }

    assertThat(WorkloadLog.read(file)).isEqualTo(EXPECTED);
    assertThatThrownBy(() -> read("plain.gz", LOG)).hasMessageContainingAll("plain.gz", "GZIP");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          6 80 0 10                                  | expected at least 12 fields
          6 80 0 ten 1 -1 -1 1 60 -1 1 7             | field 4, run time: expected a number, found "ten"
          6 99999999999999 0 10 1 -1 -1 1 60 -1 1 7  | field 2, submit time: expected -10000000000 to
          3 80 0 10 1 -1 -1 1 60 -1 1 7              | job 3 is also on line 3
          """)
  void aMalformedRowGetsItsFileLineAndCause(String row, String cause) {
    assertThatThrownBy(() -> read("log.swf", LOG + row))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("log.swf:9: " + cause);
  }

  @Test
  void needsTheMachinesSize() {
    assertThatThrownBy(() -> read("log.swf", LOG.replace("MaxProcs", "Note")))
        .hasMessageContaining("; MaxProcs: 128");
  }
}
