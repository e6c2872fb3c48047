package dev.berth.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.spec.Refusal;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackingTest {
  private static final String NODES =
      """
      sn,cpu_milli,memory_mib,gpu,model
      old,8000,1024,1,T4
      new,8000,1024,2,V100
      """;
  private static final String PODS =
      """
      name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos
      pair,1000,100,2,1000,,LS
      picky,1000,100,1,300,V100|A10,LS
      most,1000,0,1,700,T4|V100|V100,LS
      too-much,1000,100,1,400,,LS
      rest,1000,100,1,300,,LS
      """;

  @TempDir Path folder;

  private GpuTrace read(String pods) throws IOException {
    return GpuTrace.read(
        Files.writeString(folder.resolve("nodes.csv"), NODES),
        Files.writeString(folder.resolve("pods.csv"), pods));
  }

  @Test
  void placesWhatFitsOnTheRightModelAndLeavesOutTheRest() throws IOException {
    Packing packing = Packing.inMemory(read(PODS), arrived -> {});

    StringWriter csv = new StringWriter();
    packing.writeCsv(csv);
    assertThat(csv.toString())
        .isEqualTo("pod,node,devices\npair,new,0|1\nmost,old,0\nrest,old,0\n");
    assertThat(packing.allocatedPercent("gpu")).isEqualTo(100);
  }

  @Test
  void readsWhatASpreadsheetSaves() throws IOException {
    String saved =
        "\uFEFF\r\n" + PODS.replace("pair", "\"pair\"").replace("\n", ",\"a, b\"\r\n\r\n,,,\r\n");

    assertThat(read(saved)).isEqualTo(read(PODS));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          , # 1000.0
          , # 1.0000E+03
          , # "1,000"
          ; # 1000,00
          ; # 1,0E+03
          ; # 1.000,00
          ; # 1 000
          `\t` # 1000.0
          """)
  void readsAnySeparatorAndSpellingBelowATitle(char separator, String thousand) throws IOException {
    String saved =
        "Pods by \"name, 2024\n\n" + PODS.replace(',', separator).replace("1000", thousand);

    assertThat(read(saved)).isEqualTo(read(PODS));
    assertThatThrownBy(() -> read(saved + "late")).hasMessageContaining("pods.csv:9: ");
  }

  @Test
  void guessesNothingWhereAMarkMayMeanTwoThings() {
    assertThatThrownBy(() -> read(PODS.replace(',', ';').replace("1000", "1.000")))
        .hasMessageContainingAll("pods.csv:2: ", "\"1.000\" may have decimals");
  }

  @Test
  void needsOnlyTheFirstFiveColumns() throws IOException {
    GpuTrace trace = read("name,cpu_milli,memory_mib,num_gpu,gpu_milli\nplain,500,1,0,0");

    assertThat(trace.pods().get(0).getTask().getResources())
        .isEqualTo(Map.of("cpu", 500L, "memory", 1L << 20));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          late,lots,1,0,0,,LS  # cpu_milli: expected a whole number, found "lots"
          late,1.5,1,0,0,,LS   # cpu_milli: expected a whole number, found "1.5"
          late,1,1,1,1001,,LS  # gpu_milli: expected 0 to 1000, found 1001
          late,1,1             # expected a value for num_gpu
          Total,5000,400,0,0,, # name: Total looks like a row of totals
          pair,1,1,0,0,,LS     # name: an earlier row is named pair too
          =1+1,1,1,0,0,,LS     # name: expected a name of letters
          """)
  void aMalformedRowGetsItsFileLineAndCause(String row, String cause) {
    assertThatThrownBy(() -> read(PODS + "\n" + row))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("pods.csv:8: " + cause);
  }

  @Test
  void saysWhichColumnsItNeeds() {
    assertThatThrownBy(() -> read(PODS.replace("num_gpu", "gpus")))
        .hasMessageContaining("pods.csv:1: expected a header with the columns [name, cpu_milli");
  }
}
