package dev.berth.analytics;

import static dev.berth.analytics.ExportTest.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.analytics.EventLog.Job;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An export is continued after the scheduler has gone back, or the topic has been changed. */
class ChangedLogTest {
  private static final Job KEPT = new Job("kept", 1, "ana", "ml");
  private static final Job FORGOTTEN = new Job("forgotten", 2, "bo", "ml");
  private static final Job NEW = new Job("new", 2, "cy", "ml");
  private static final Job LATER = new Job("later", 3, "cy", "ml");

  /** The join that the docs give. */
  private static final String ATTEMPTS =
      """
      SELECT name, job_id, attempt_id, state, outcome, exit_code, minute(attempts.ended_at)
      FROM jobs JOIN attempts USING (pool, job_id) ORDER BY placed_at
      """;

  private static final List<String> BOTH_HISTORIES =
      List.of(
          "kept 1 1 succeeded exited 0 30",
          "forgotten 2 2 lost lost null 10",
          "new 1000000000002 1000000000002 failed exited 7 30",
          "later 3 3 running null null null");

  private final EventLog log = new EventLog();
  private Path file;

  /** The first record has events 1 to 4, and the second 5 to 8. */
  @BeforeEach
  void writeTheFirstHistory(@TempDir Path directory) {
    file = directory.resolve("history.duckdb");
    log.node(NodeState.READY, 6).submit(KEPT).start(KEPT, 1, 1, 0).send();
    log.atMinute(5).node("n2", NodeState.READY, 12).submit(FORGOTTEN);
    log.atMinute(10).start(FORGOTTEN, 2, 1, 0).send();
  }

  private void writeTheSecondHistory() {
    log.backTo(4).atMinute(20).submit(NEW).send();
    log.start(NEW, 2, 1, 0).send();
    log.atMinute(30).exit(NEW, 2, 7).end(NEW, JobState.FAILED);
    log.exit(KEPT, 1, 0).end(KEPT, JobState.SUCCEEDED).submit(LATER).start(LATER, 3, 1, 0).send();
  }

  @AfterEach
  void closeLog() {
    log.close();
  }

  private Export.Result export() {
    return Export.run(log.connection, file);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStateThatWentBackUnderAWholeLog(boolean exportedBefore) throws SQLException {
    if (exportedBefore) {
      export();
    }
    writeTheSecondHistory();

    assertThat(export().warnings()).singleElement().asString().contains("had gone back");

    assertThat(rows(file, ATTEMPTS)).isEqualTo(BOTH_HISTORIES);
    long untilMs = EventLog.START_MS + 60 * EventLog.MINUTE_MS;
    Usage pool = Report.ofExport(file, new Report.Query(null, null, untilMs)).rows().get(0);
    assertThat(pool).extracting(Usage::jobs, Usage::starts, Usage::failures).contains(4L, 4L, 1L);
    // 70 CPU minutes, of an hour of n1 and the 15 minutes for which the scheduler knew n2.
    assertThat(Math.round(pool.cpuUtilisationPercent() * 5.4)).isEqualTo(70);
  }

  /** A restored topic has its old id, and here it has grown past the export's offset again. */
  @Test
  void aRestoredCopyAndThenTheSameCopyAgain() throws SQLException {
    export();
    restoreTheFirstRecord();
    writeTheSecondHistory();

    assertThat(export().newEvents()).isEqualTo(10);
    assertThat(rows(file, ATTEMPTS)).isEqualTo(BOTH_HISTORIES);
    assertThat(export()).isEqualTo(new Export.Result(0, 18, 4, 4, List.of()));

    restoreTheFirstRecord();
    assertThat(export().newEvents()).isZero();
    Job third = new Job("third", 2, "di", "ml");
    log.backTo(4).atMinute(40).submit(third).start(third, 2, 1, 0).send();
    export();
    assertThat(rows(file, ATTEMPTS))
        .startsWith(BOTH_HISTORIES.subList(0, 3).toArray(String[]::new))
        .endsWith(
            "later 3 3 lost lost null 30",
            "third 2000000000002 2000000000002 running null null null");
  }

  private void restoreTheFirstRecord() throws SQLException {
    String id = log.cutTo(1).topicId();
    rows(file, "UPDATE export_info SET topic_id = '" + id + "' RETURNING format");
  }

  @Test
  void everythingMadeAgainWithTheSameNames() throws SQLException {
    export();
    log.cutTo(0).backTo(0).atMinute(20).submit(KEPT).start(KEPT, 1, 1, 0).exit(KEPT, 1, 0).send();

    export();

    assertThat(rows(file, ATTEMPTS))
        .containsExactly(
            "kept 1 1 lost lost null 10",
            "forgotten 2 2 lost lost null 10",
            "kept 1000000000001 1000000000001 waiting exited 0 20");
  }

  @Test
  void onlyTheTopicMadeAgainAfterAnEarlierRestore() throws SQLException {
    writeTheSecondHistory();
    export();
    log.cutTo(4).atMinute(40).exit(LATER, 3, 0).send();

    assertThat(export()).extracting(Export.Result::newEvents, Export.Result::jobs).contains(1L, 4L);

    assertThat(rows(file, ATTEMPTS)).last().isEqualTo("later 3 3 waiting exited 0 40");
  }

  /** The sequence numbers have overtaken the export's, so only the id tells. */
  @Test
  void goingBackInsideAGap() throws SQLException {
    export();
    log.backTo(20).atMinute(20).submit(NEW).start(NEW, 2, 1, 0).send();

    export();

    assertThat(rows(file, "SELECT name FROM jobs ORDER BY job_id"))
        .containsExactly("kept", "forgotten", "new");
  }

  @Test
  void anOlderCopyThatStillHasWhatTheExportMissed() {
    log.dropAll();
    log.atMinute(20).exit(KEPT, 1, 0).send();
    export();
    log.cutTo(3);

    assertThat(export())
        .extracting(Export.Result::newEvents, Export.Result::events)
        .containsExactly(0L, 1L);
  }

  @Test
  void aPoolThatMovesAsTheTopicGetsMorePartitions() throws SQLException {
    log.grow(3, 0);
    log.atMinute(20).exit(KEPT, 1, 0).send();
    assertThat(export().warnings()).isEmpty();

    log.atMinute(30).exit(FORGOTTEN, 2, 0).send();
    log.grow(4, 3);
    log.end(KEPT, JobState.SUCCEEDED).send();
    log.grow(5, 1);
    log.end(FORGOTTEN, JobState.SUCCEEDED).send();

    assertThat(export()).isEqualTo(new Export.Result(3, 12, 2, 2, List.of()));
    assertThat(rows(file, ATTEMPTS))
        .containsExactly("kept 1 1 succeeded exited 0 20", "forgotten 2 2 succeeded exited 0 30");
  }
}
