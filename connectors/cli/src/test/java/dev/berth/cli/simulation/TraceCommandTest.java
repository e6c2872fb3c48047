package dev.berth.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceCommandTest {
  @TempDir Path folder;

  @BeforeEach
  void writeTraces() throws IOException {
    Files.writeString(folder.resolve("nodes.csv"), "sn,cpu_milli,memory_mib,gpu\nn1,4000,64,2\n");
    Files.writeString(
        folder.resolve("pods.csv"),
        "name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1000,8,2,1000\nb,1000,8,1,500\nc,1000,8,0,0\n");
    Files.writeString(
        folder.resolve("log.swf"),
        "; MaxProcs: 2\n1 5 0 30 2 -1 -1 2 60 -1 1 1\n2 6 0 10 1 -1 -1 1 60 -1 1 2\n");
  }

  private Berth berth() {
    return Berth.command().in(folder);
  }

  @Test
  void packsThroughARealBrokerAndTheTopology() {
    String out =
        berth()
            .run("trace", "pack", "nodes.csv", "pods.csv", "--out", "out.csv", "--kafka")
            .succeeds()
            .out();

    assertThat(out).startsWith("placed 2 of 3 pods on 1 nodes: 100.00% of gpu");
    assertThat(folder.resolve("out.csv")).hasContent("pod,node,devices\na,n1,0|1\nc,n1,\n");
  }

  @Test
  void replaysALogAndSetsTheOrdersSideBySide() {
    String out = berth().run("trace", "replay", "log.swf", "--out", "out.csv").succeeds().out();

    assertThat(out).containsPattern("fifo +2.5 .*\nfair +2.5 .*\nshort +2.5 ");
    assertThat(folder.resolve("out.csv")).hasContent("job,start\n1,5\n2,35\n");
  }

  @Test
  void neverOverwritesItsInput() {
    assertThat(berth().run("trace", "replay", "log.swf", "--out", "./log.swf").failsInOneLine(2))
        .contains("would overwrite");
    assertThat(folder.resolve("log.swf")).isNotEmptyFile();
  }
}
