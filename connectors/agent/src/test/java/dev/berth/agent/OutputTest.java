package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static dev.berth.agent.output.OutputFiles.diskBytes;
import static dev.berth.agent.output.OutputFiles.numbers;
import static dev.berth.agent.output.OutputFiles.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.agent.output.OutputFiles;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.BitSet;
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
  void reportsTheEndAtOnceAndGoesOnShippingAcrossARestart() {
    node.start(settings -> settings.logBytesPerSecond(100).keepMs(0));
    long id = node.place(shell("seq 200000; echo oh >&2"));
    assertThat(node.awaitEnd(id).getMessage()).isEmpty();
    node.acknowledge(id);
    assertThat(node.run(shell("echo not held up"))).isEqualTo("not held up\n");
    assertThat(node.chunks(id)).isNotEmpty().noneMatch(LogChunk::getLast);
    node.closeAgent();
    node.start();

    assertThat(whole(id)).isEqualTo(numbers(200_000));
    assertThat(node.awaitOutput(id, LogStream.STDERR)).isEqualTo("oh\n");
  }

  @Test
  void dropsTheOldestPastTheLimitAndNeverTheEnd() throws IOException {
    node.start(settings -> settings.maxOutputBytes(1 << 20).logBytesPerSecond(100));
    long id = node.place(node.held("seq 400000; echo $$ >>pids", "exit 3"));
    node.awaitPids(1);
    until(() -> diskBytes(node.attempt(id).resolve("stdout")) <= (1 << 20) + 16_384);
    node.closeAgent();
    node.start(settings -> settings.maxOutputBytes(1 << 20));
    node.release();

    assertThat(node.awaitEnd(id).getMessage()).contains("passed 1Mi");
    assertThat(assertAllInPlace(id, numbers(400_000))).isBetween(768 << 10, 1_200 << 10);
  }

  @Test
  void saysNothingOfALimitThatCostNoOutput() throws IOException {
    node.start(settings -> settings.maxOutputBytes(1 << 20));
    long id = node.place(node.held("seq 100000", "seq 100000"));
    until(() -> node.chunks(id).stream().anyMatch(chunk -> text(chunk).endsWith("100000\n")));
    node.release();

    assertThat(node.awaitEnd(id).getMessage()).isEmpty();
    assertThat(whole(id)).isEqualTo(numbers(100_000).repeat(2));
  }

  @Test
  void openingAStreamByItsNameAddsToIt() {
    node.start();
    long id =
        node.place(
            shell(
                "echo a; echo b >/dev/stdout; echo c | tee /dev/stderr; echo d >/proc/self/fd/2;"
                    + " echo e >/dev/fd/1"));

    assertThat(node.awaitOutput(id, LogStream.STDOUT)).isEqualTo("a\nb\nc\ne\n");
    assertThat(node.awaitOutput(id, LogStream.STDERR)).isEqualTo("c\nd\n");
  }

  @Test
  void sendsAnUnfinishedLineWhileTheTaskRuns() throws IOException {
    node.start();
    long id = node.place(node.held("printf '\\r10%%' >&2", "printf '\\r20%%' >&2; exec sleep 600"));
    until(() -> node.chunks(id).stream().anyMatch(chunk -> text(chunk).equals("\r10%")));
    node.release();

    until(() -> node.chunks(id).stream().anyMatch(chunk -> text(chunk).equals("\r20%")));
    assertThat(node.chunks(id)).noneMatch(LogChunk::getLast);
  }

  @Test
  void aProcessThatEscapesWithThePipesHoldsUpNoEnd() throws Exception {
    node.start();
    Process holder = null;
    try {
      long id = node.place(node.held("echo $$ >>pids", "seq 50000"));
      String pipe = "/proc/" + node.awaitPids(1).get(0) + "/fd/1";
      holder =
          new ProcessBuilder("sleep", "600")
              .redirectOutput(Redirect.appendTo(new File(pipe)))
              .start();
      node.release();

      assertThat(node.awaitEnd(id).getExitCode()).isZero();
      assertThat(whole(id)).isEqualTo(numbers(50_000));
    } finally {
      if (holder != null) {
        holder.destroyForcibly();
      }
    }
  }

  @Test
  void outputThatAFullDiskRefusesKillsNoTaskAndShowsAsMissing() throws IOException {
    node.startProcess(node.onSmallDisk());
    long id =
        node.place(shell("head -c 2000000 /dev/zero >big 2>&-; echo lost; sleep 0.2; echo too"));

    assertThat(node.awaitEnd(id).getExitCode()).isZero();
    assertThat(node.awaitEnd(id).getMessage()).contains("lost some of its output");
    assertThat(awaitStdout(id))
        .extracting(LogChunk::getOffset, OutputFiles::text)
        .containsExactly(tuple(1L, ""));
  }

  /** Stdout, from chunks that may overlap and leave no gap. */
  private String whole(long id) {
    StringBuilder output = new StringBuilder();
    for (LogChunk chunk : awaitStdout(id)) {
      int offset = Math.toIntExact(chunk.getOffset());
      assertThat(offset).isLessThanOrEqualTo(output.length());
      output.replace(offset, offset + chunk.getData().remaining(), text(chunk));
    }
    return output.toString();
  }

  /** Gives how many bytes were shipped, which include the last. */
  private int assertAllInPlace(long id, String written) {
    BitSet shipped = new BitSet();
    for (LogChunk chunk : awaitStdout(id)) {
      int offset = Math.toIntExact(chunk.getOffset());
      assertThat(written.startsWith(text(chunk), offset)).isTrue();
      shipped.set(offset, offset + chunk.getData().remaining());
    }
    assertThat(shipped.length()).isEqualTo(written.length());
    return shipped.cardinality();
  }

  private List<LogChunk> awaitStdout(long id) {
    until(() -> node.chunks(id).stream().anyMatch(LogChunk::getLast));
    return node.chunks(id).stream().filter(chunk -> chunk.getStream() == LogStream.STDOUT).toList();
  }
}
