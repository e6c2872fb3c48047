package dev.berth.analytics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.berth.analytics.EventLog.Job;
import dev.berth.avro.JobSelector;
import dev.berth.avro.JobState;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final Job TRAIN = new Job("train", 1, "ana", "ml");
  private static final Job AGAIN = new Job("again", 2, "bo", "mlops");
  private static final Job LIVE = new Job("live", 3, "bo", "ml");
  private static final JobSelector ALL = new JobSelector(List.of(), null, null, List.of());

  @Test
  void aJobIsListedAsItWasAtItsLastEndAndNotWhileItIsLive() {
    try (EventLog log = new EventLog();
        LogMirror mirror = new LogMirror(log.connection, LogMirror.Bounds.NONE)) {
      log.submit(TRAIN).submit(AGAIN).submit(LIVE).start(AGAIN, 1, 2, 0);
      log.set(
          TRAIN,
          EventLog.spec(TRAIN).setQueue("ml.big").setPriority(5).setLabels(Map.of("a/b", "it's")));
      log.atMinute(1).exit(AGAIN, 1, 3).end(AGAIN, JobState.FAILED).end(LIVE, JobState.FAILED);
      log.atMinute(2).end(TRAIN, JobState.CANCELLED).send();
      mirror.catchUp();
      assertThat(names(mirror, ALL)).containsExactly("train", "live", "again");

      log.retry(AGAIN).retry(LIVE).start(AGAIN, 2, 2, 0);
      log.atMinute(3).exit(AGAIN, 2, 0).end(AGAIN, JobState.SUCCEEDED).send();
      mirror.catchUp();

      assertThat(page(mirror, ALL, null).jobs())
          .extracting(
              EndedJob::name,
              EndedJob::endings,
              EndedJob::exitCode,
              EndedJob::priority,
              EndedJob::cpuSecondsRequested)
          .containsExactly(tuple("again", 2, 0L, 0L, 240.0), tuple("train", 1, null, 5L, 0.0));
      assertThat(names(mirror, new JobSelector(List.of("a/b", "a/b=it's"), "ana", "ml", List.of())))
          .containsExactly("train");
      assertThat(names(mirror, new JobSelector(List.of(), "bo", "ml", List.of()))).isEmpty();
      assertThat(names(mirror, new JobSelector(List.of("a/b=' OR true"), null, null, List.of())))
          .isEmpty();
      assertThat(
              names(mirror, new JobSelector(List.of(), null, null, List.of("failed", "succeeded"))))
          .containsExactly("again");
    }
  }

  @Test
  void itHoldsNoMoreThanTheLogAndSaysWhereThatLacksEvents() {
    try (EventLog log = new EventLog();
        LogMirror mirror = new LogMirror(log.connection, LogMirror.Bounds.NONE)) {
      log.submit(TRAIN).submit(AGAIN).end(TRAIN, JobState.CANCELLED).send();
      mirror.catchUp();
      assertThat(page(mirror, ALL, null).warnings()).isEmpty();

      log.dropAll();
      mirror.catchUp();
      assertThat(page(mirror, ALL, null).warnings())
          .singleElement()
          .asString()
          .contains("any of its events");

      log.atMinute(10).end(AGAIN, JobState.CANCELLED);
      log.backTo(9).atMinute(20).submit(LIVE).end(LIVE, JobState.CANCELLED);
      Job late = new Job("late", 4, "cy", "ml");
      log.atMinute(30).submit(late).end(late, JobState.CANCELLED).send();
      mirror.catchUp();

      History all = page(mirror, ALL, null);
      assertThat(all.jobs())
          .extracting(EndedJob::name, EndedJob::user)
          .containsExactly(tuple("late", "cy"), tuple("live", "bo"), tuple("again", null));
      assertThat(all.warnings())
          .containsExactly(
              "pool default: the log does not reach back before 2024-03-01T00:10:00Z; retention dropped events 1 to 3",
              "pool default: the log has a gap before 2024-03-01T00:20:00Z, where it lacks events 5 to 9");
      assertThat(page(mirror, ALL, EventLog.START_MS + 25 * EventLog.MINUTE_MS).warnings())
          .isEmpty();

      log.cutTo(0).backTo(0).submit(TRAIN).end(TRAIN, JobState.FAILED).send();
      mirror.catchUp();
      assertThat(names(mirror, ALL)).containsExactly("train");
    }
  }

  @Test
  void aLogThatIsTooLargeLosesItsOldestPartAndLongLabelsShortenPages() {
    LogMirror.Bounds small = new LogMirror.Bounds(6 << 20, 1_000, 3, Map.of());
    try (EventLog log = new EventLog();
        LogMirror mirror = new LogMirror(log.connection, small)) {
      Random random = new Random(1);
      for (int id = 1; id <= 400; id++) {
        Job job = new Job("job-" + id, id, "user" + id % 5, "ml");
        Map<String, String> labels = Map.of("note", new BigInteger(100_000, random).toString(32));
        log.submit(job, EventLog.spec(job).setLabels(labels)).end(job, JobState.CANCELLED).send();
      }
      mirror.catchUp();

      List<Long> ids = new ArrayList<>();
      History first = mirror.history(new History.Query("default", ALL, null, null, null, 1000));
      for (History page = first; ; ) {
        page.jobs().forEach(job -> ids.add(job.jobId()));
        if (page.next() == null) {
          break;
        }
        page = mirror.history(new History.Query("default", ALL, null, null, page.next(), 1000));
      }

      assertThat(first.jobs()).hasSize(50);
      assertThat(first.total()).isBetween(51L, 399L);
      assertThat(ids).isEqualTo(LongStream.range(0, first.total()).mapToObj(i -> 400 - i).toList());
      assertThat(first.warnings()).singleElement().asString().contains("for lack of room");
      Report report = mirror.report(new Report.Query("default", null, null));
      assertThat(report.rows()).filteredOn(row -> row.level().equals("user")).hasSize(3);
      assertThat(report.warnings()).anyMatch(line -> line.contains("only the 3 heaviest users"));
    }
  }

  @Test
  void aCallerWhoCannotWaitIsToldToComeBackWhileTheReadingGoesOn() {
    try (EventLog log = new EventLog();
        Analyst analyst = new Analyst(log.connection, Duration.ofMillis(1))) {
      log.sendShortJobs(100);
      History.Query older = new History.Query("default", ALL, null, null, "999999999999999-0", 10);

      assertThatThrownBy(() -> analyst.history(older)).isInstanceOf(Analyst.NotYet.class);
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(Analyst.NotYet.class)
          .until(() -> analyst.history(older).total() == 100);
    }
  }

  @Test
  void aCopyThatAKilledProcessLeftIsRemoved(@TempDir Path parent) throws IOException {
    Files.createFile(Files.createDirectory(parent.resolve("berth-history-1")).resolve("lock"));

    try (Scratch one = new Scratch(parent);
        Scratch other = new Scratch(parent)) {
      assertThat(parent.toFile().list())
          .containsOnly(one.directory().toFile().getName(), other.directory().toFile().getName());
    }
    assertThat(parent).isEmptyDirectory();
  }

  private static History page(LogMirror mirror, JobSelector selector, Long sinceMs) {
    return mirror.history(new History.Query("default", selector, sinceMs, null, null, 100));
  }

  private static List<String> names(LogMirror mirror, JobSelector selector) {
    return page(mirror, selector, null).jobs().stream().map(EndedJob::name).toList();
  }
}
