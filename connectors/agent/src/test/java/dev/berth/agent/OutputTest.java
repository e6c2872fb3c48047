package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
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
  void trimmingLosesNothingThatIsAppendedMeanwhile() throws Exception {
    AttemptLog log = newLog();
    Trimmer trimmer = new Trimmer(100_000, () -> false, Host.require("fallocate", "util-linux"));
    trimmer.watch(log);
    Path file = node.directory.resolve("stdout");
    Process task =
        new ProcessBuilder("seq", "3000000")
            .redirectOutput(Redirect.appendTo(file.toFile()))
            .start();
    while (task.isAlive()) {
      trimmer.trim(0);
    }
    trimmer.trim(0);

    assertThat(diskBytes(file)).isLessThan(200_000);
    String text = numbers(3_000_000);
    AttemptLog resumed = newLog();
    resumed.end(true);
    List<LogChunk> chunks = resumed.next(AttemptLog.clockMs());
    assertThat(chunks.stream().map(OutputTest::text).collect(joining()))
        .hasSizeBetween(75_000, 100_000)
        .isEqualTo(text.substring((int) chunks.get(0).getOffset()));
  }

  @Test
  void aFullDiskTakesWhatAnEndedAttemptOwesButForItsEnd() throws IOException {
    String text = numbers(100_000);
    Path file = Files.writeString(node.directory.resolve("stdout"), text);
    AttemptLog log = newLog();
    Trimmer trimmer = new Trimmer(1 << 30, () -> true, Host.require("fallocate", "util-linux"));
    trimmer.watch(log);
    long laterMs = AttemptLog.clockMs() + 3_600_000;
    trimmer.trim(laterMs);
    assertThat(file).hasContent(text);
    log.end(true);
    trimmer.trim(laterMs);

    assertThat(diskBytes(file)).isLessThan(100_000);
    LogChunk only = log.next(laterMs).get(0);
    assertThat(only.getLast()).isTrue();
    assertThat(text(only)).hasSize(65_536).isEqualTo(text.substring((int) only.getOffset()));
  }

  @Test
  void withoutHolesOnlyAFullDiskEmptiesAFileAndTheGapShows() throws IOException {
    Path file = Files.write(node.directory.resolve("stderr"), new byte[5_000]);
    AttemptLog log = newLog();
    AtomicBoolean full = new AtomicBoolean();
    Trimmer trimmer = new Trimmer(1_000, full::get, Host.require("false", "coreutils"));
    trimmer.watch(log);
    trimmer.trim(0);
    assertThat(file).hasSize(5_000);
    Files.write(file, new byte[5_000], StandardOpenOption.APPEND);
    full.set(true);
    trimmer.trim(0);
    log.end(true);

    assertThat(file).isEmptyFile();
    assertThat(log.next(AttemptLog.clockMs()))
        .extracting(LogChunk::getStream, LogChunk::getOffset, LogChunk::getLast)
        .containsExactly(tuple(LogStream.STDERR, 10_000L, true));
  }

  @Test
  void resumesAFileThatTheReleasedAgentEmptied() throws IOException {
    Files.writeString(node.directory.resolve("stdout"), "sent\nowed\n");
    Files.writeString(node.directory.resolve("shipped"), "2000000 5 0 0\n");
    AttemptLog log = newLog();
    List<LogChunk> chunks = log.next(AttemptLog.clockMs());
    log.delivered(chunks);

    assertThat(chunks)
        .extracting(LogChunk::getOffset, OutputTest::text)
        .containsExactly(tuple(2_000_005L, "owed\n"));
    assertThat(newLog().streams().get(0).offset()).isEqualTo(2_000_010);
  }

  @Test
  void repeatsTheLengthOfAStreamThatHasFallenSilent() throws IOException {
    Files.writeString(node.directory.resolve("stderr"), "ready\n");
    AttemptLog log = newLog();
    long nowMs = AttemptLog.clockMs();
    log.delivered(log.next(nowMs));

    assertThat(log.next(nowMs)).isEmpty();
    assertThat(log.next(nowMs + 600_000))
        .extracting(LogChunk::getStream, LogChunk::getOffset, OutputTest::text, LogChunk::getLast)
        .containsExactly(tuple(LogStream.STDERR, 6L, "", false));
  }

  @Test
  void theCapHoldsOverTimeAndSkipsNothing() throws IOException {
    Path file = Files.write(node.directory.resolve("out"), new byte[5_000_000]);
    OutputCursor cursor = new OutputCursor(file, 0, 0, 10_000, 0);
    cursor.end();
    long shipped = 0;
    for (long nowMs = 0; nowMs <= 100_000; nowMs += 1_000) {
      for (var piece = cursor.next(nowMs); piece != null; piece = cursor.next(nowMs)) {
        assertThat(piece.offset()).isEqualTo(shipped);
        shipped += piece.data().remaining();
      }
      assertThat(shipped).isBetween(1_190_000 + 10 * nowMs, 1_200_000 + 10 * nowMs);
    }
  }

  @Test
  void offsetsGoOnRisingWhenTheTaskEmptiesItsFile() throws IOException {
    Path file = Files.writeString(node.directory.resolve("out"), "a long line\n");
    OutputCursor cursor = new OutputCursor(file, 0, 0, 10_000, 0);
    assertThat(cursor.next(0).offset()).isZero();
    Files.writeString(file, "short\n");

    assertThat(cursor.next(0).offset()).isEqualTo(12);
  }

  /** The log of an attempt whose files are in the test's directory. */
  private AttemptLog newLog() {
    AttemptFiles files = new AttemptFiles(1, node.directory, new TaskUser.Caller(Map.of()));
    AgentSettings settings = TestNode.settings(node.data, node.name).build();
    return new AttemptLog(settings, node.name, AttemptRecord.unknown(1), files, true);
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

  private static String text(LogChunk chunk) {
    return UTF_8.decode(chunk.getData().duplicate()).toString();
  }

  private static String numbers(int last) {
    return IntStream.rangeClosed(1, last).mapToObj(n -> n + "\n").collect(joining());
  }

  private static long diskBytes(Path file) {
    String usage = Host.run(List.of("du", "-k", file.toString())).orElseThrow();
    return 1_024 * Long.parseLong(usage.substring(0, usage.indexOf('\t')));
  }
}
