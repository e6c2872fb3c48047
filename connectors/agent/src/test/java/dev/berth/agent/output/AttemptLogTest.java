package dev.berth.agent.output;

import static dev.berth.agent.output.OutputFiles.diskBytes;
import static dev.berth.agent.output.OutputFiles.numbers;
import static dev.berth.agent.output.OutputFiles.text;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.disk.NodeIdentity;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttemptLogTest {
  @TempDir Path directory;

  @Test
  void trimmingLosesNothingThatIsAppendedMeanwhile() throws Exception {
    AttemptLog log = newLog();
    OutputTrimmer trimmer =
        new OutputTrimmer(100_000, () -> false, Linux.require("fallocate", "util-linux"));
    trimmer.watch(log);
    Path file = directory.resolve("stdout");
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
    resumed.end(true, Set.of());
    List<LogChunk> chunks = resumed.next(AttemptLog.clockMs());
    assertThat(chunks.stream().map(OutputFiles::text).collect(joining()))
        .hasSizeBetween(75_000, 100_000)
        .isEqualTo(text.substring((int) chunks.get(0).getOffset()));
  }

  @Test
  void aFullDiskTakesWhatAnEndedAttemptOwesButForItsEnd() throws IOException {
    String text = numbers(100_000);
    Path file = Files.writeString(directory.resolve("stdout"), text);
    AttemptLog log = newLog();
    OutputTrimmer trimmer =
        new OutputTrimmer(1 << 30, () -> true, Linux.require("fallocate", "util-linux"));
    trimmer.watch(log);
    long laterMs = AttemptLog.clockMs() + 3_600_000;
    trimmer.trim(laterMs);
    assertThat(file).hasContent(text);
    log.end(true, Set.of());
    trimmer.trim(laterMs);

    assertThat(diskBytes(file)).isLessThan(100_000);
    LogChunk only = log.next(laterMs).get(0);
    assertThat(only.getLast()).isTrue();
    assertThat(text(only)).hasSize(65_536).isEqualTo(text.substring((int) only.getOffset()));
  }

  @Test
  void withoutHolesOnlyAFullDiskEmptiesAFileAndTheGapShows() throws IOException {
    Path file = Files.write(directory.resolve("stderr"), new byte[5_000]);
    AttemptLog log = newLog();
    AtomicBoolean full = new AtomicBoolean();
    OutputTrimmer trimmer =
        new OutputTrimmer(1_000, full::get, Linux.require("false", "coreutils"));
    trimmer.watch(log);
    trimmer.trim(0);
    assertThat(file).hasSize(5_000);
    Files.write(file, new byte[5_000], StandardOpenOption.APPEND);
    full.set(true);
    trimmer.trim(0);
    log.end(true, Set.of());

    assertThat(file).isEmptyFile();
    assertThat(log.next(AttemptLog.clockMs()))
        .extracting(LogChunk::getStream, LogChunk::getOffset, LogChunk::getLast)
        .containsExactly(tuple(LogStream.STDERR, 10_000L, true));
  }

  @Test
  void resumesAFileThatTheReleasedAgentEmptied() throws IOException {
    Files.writeString(directory.resolve("stdout"), "sent\nowed\n");
    Files.writeString(directory.resolve("shipped"), "2000000 5 0 0\n");
    AttemptLog log = newLog();
    List<LogChunk> chunks = log.next(AttemptLog.clockMs());
    log.delivered(chunks);

    assertThat(chunks)
        .extracting(LogChunk::getOffset, OutputFiles::text)
        .containsExactly(tuple(2_000_005L, "owed\n"));
    assertThat(newLog().streams().get(0).offset()).isEqualTo(2_000_010);
  }

  @Test
  void repeatsTheLengthOfAStreamThatHasFallenSilent() throws IOException {
    Files.writeString(directory.resolve("stderr"), "ready\n");
    AttemptLog log = newLog();
    long nowMs = AttemptLog.clockMs();
    log.delivered(log.next(nowMs));

    assertThat(log.next(nowMs)).isEmpty();
    assertThat(log.next(nowMs + 600_000))
        .extracting(LogChunk::getStream, LogChunk::getOffset, OutputFiles::text, LogChunk::getLast)
        .containsExactly(tuple(LogStream.STDERR, 6L, "", false));
  }

  @Test
  void theCapHoldsOverTimeAndSkipsNothing() throws IOException {
    Path file = Files.write(directory.resolve("out"), new byte[5_000_000]);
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
    Path file = Files.writeString(directory.resolve("out"), "a long line\n");
    OutputCursor cursor = new OutputCursor(file, 0, 0, 10_000, 0);
    assertThat(cursor.next(0).offset()).isZero();
    Files.writeString(file, "short\n");

    assertThat(cursor.next(0).offset()).isEqualTo(12);
  }

  /** The log of an attempt whose files are in the test's directory. */
  private AttemptLog newLog() {
    RecordedAttempt attempt =
        new RecordedAttempt(
            AttemptRecord.unknown(1), new AttemptFiles(1, directory), new AttemptStatus());
    NodeIdentity identity = new NodeIdentity(1, "default", "n", "one", 1, null, null, null);
    return new AttemptLog(identity, attempt, 512 << 10, true);
  }
}
