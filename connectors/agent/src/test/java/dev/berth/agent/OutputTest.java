package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutputTest extends OnNode {
  @Test
  void shipsABurstWholeAndEndsWithOneLastChunk() {
    node.start();
    long id = node.place(argv("seq", "200000"));

    assertThat(node.awaitOutput(id, LogStream.STDOUT).lines().mapToInt(Integer::parseInt).toArray())
        .isEqualTo(IntStream.rangeClosed(1, 200_000).toArray());
    List<LogChunk> chunks = node.chunks(id);
    assertThat(chunks.stream().filter(LogChunk::getLast))
        .containsExactly(chunks.get(chunks.size() - 1));
    assertThat(chunks).allMatch(chunk -> chunk.getJobId() == 7 && chunk.getInstance() == 2);
  }

  @Test
  void shipsBothEndsOfAFloodAndKeepsTheRestOnTheNode() {
    node.start(settings -> settings.logBytesPerSecond(1_000));
    long id = node.place(shell("echo first; yes | head -c 20000000; echo last"));

    assertThat(node.awaitOutput(id, LogStream.STDOUT))
        .startsWith("first\n")
        .endsWith("last\n")
        .hasSizeLessThan(1_000_000);
    LogChunk last = node.chunks(id).get(node.chunks(id).size() - 1);
    assertThat(last.getOffset() + last.getData().remaining()).isEqualTo(20_000_011);
    assertThat(node.attempt(id).resolve("stdout")).hasSize(20_000_011);
    assertThat(node.awaitEnd(id).getMessage()).contains("over the cap", "attempts/" + id);
  }

  @Test
  void emptiesAFileThatPassesTheLimit() throws IOException {
    node.start(settings -> settings.maxOutputBytes(1 << 20));
    long id = node.place(node.held("head -c 3000000 /dev/zero; echo $$ >>pids", "echo last"));
    node.awaitPids(1);
    until(() -> Files.size(node.attempt(id).resolve("stdout")) <= 1 << 20);
    node.release();

    assertThat(node.awaitOutput(id, LogStream.STDOUT)).endsWith("last\n");
    assertThat(node.awaitEnd(id).getMessage()).contains("passed 1Mi");
    assertThat(node.chunks(id)).extracting(LogChunk::getOffset).isSorted();
  }

  @Test
  void theCapHoldsOverTime() throws IOException {
    Path file = Files.write(node.directory.resolve("out"), new byte[0]);
    OutputCursor cursor = new OutputCursor(file, 0, 0, 10_000, 0);
    long shipped = 0;
    for (long nowMs = 0; nowMs <= 100_000; nowMs += 1_000) {
      Files.write(file, new byte[100_000], StandardOpenOption.APPEND);
      for (var piece = cursor.next(false, nowMs);
          piece != null;
          piece = cursor.next(false, nowMs)) {
        shipped += piece.data().remaining();
      }
    }
    assertThat(shipped).isBetween(1_000_000L, 1_160_000L);
  }

  @Test
  void offsetsGoOnRisingWhenTheTaskEmptiesItsFile() throws IOException {
    Path file = Files.writeString(node.directory.resolve("out"), "a long line\n");
    OutputCursor cursor = new OutputCursor(file, 0, 0, 10_000, 0);
    assertThat(cursor.next(false, 0).offset()).isZero();
    Files.writeString(file, "short\n");

    assertThat(cursor.next(false, 0).offset()).isEqualTo(12);
  }
}
