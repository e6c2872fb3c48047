package dev.berth.analytics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.analytics.EventLog.Job;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Labels, commands, measured use, evictions and ranks. */
class RichReportTest {
  private static final Job EARLIER = new Job("urgent", 1, "dee", "web");
  private static final Job TRAIN = new Job("train", 2, "ana", "ml");
  private static final Job URGENT = new Job("urgent", 3, "bo", "prod");
  private static final Job RENDER = new Job("render", 4, "cy", "ml");
  private static final String TEAM = "example.com/team";
  private static final TaskSpec ODD_WORDS =
      TaskSpec.newBuilder().setArgv(List.of("draw", "it's", "", "a b", "é=1", "$x\n")).build();

  @TempDir static Path directory;
  private static Path file;

  @BeforeAll
  static void exportAHistory() {
    file = directory.resolve("history.duckdb");
    try (EventLog log = new EventLog()) {
      log.node(NodeState.READY, 8).submit(EARLIER).end(EARLIER, JobState.CANCELLED);
      log.submit(TRAIN, EventLog.spec(TRAIN).setLabels(Map.of(TEAM, "speech")));
      log.start(TRAIN, 1, 4, 0);
      log.atMinute(60).submit(URGENT).evict(TRAIN, 1, URGENT, false).start(URGENT, 2, 1, 0).send();
      Export.run(log.connection, file);
      log.set(TRAIN, EventLog.spec(TRAIN).setLabels(Map.of(TEAM, "vision"))).start(TRAIN, 3, 4, 0);
      log.submit(RENDER, EventLog.spec(RENDER).setTask(ODD_WORDS)).place(RENDER, 4, 2, 0);
      log.with(
          event ->
              event.getPlaced().setResources(Map.of("cpu", 2000L, "memory", 4L << 30, "seat", 3L)));
      log.atMinute(90).evict(TRAIN, 3, URGENT, true).exit(URGENT, 2, 0);
      log.atMinute(120).exit(RENDER, 4, 0);
      log.with(
          event -> event.getAttemptEnded().setUsage(new dev.berth.avro.Usage(1800.0, 1L << 30)));
      log.send();
      Export.run(log.connection, file);
    }
  }

  @Test
  void theTablesSayWhoEvictedWhomWhatRanAndWhatItUsed() throws Exception {
    assertThat(
            ExportTest.rows(
                file,
                """
                SELECT concat_ws(' ', job, evictor, evictor_job_id, cpu_seconds, peak_memory_bytes)
                FROM attempts ORDER BY attempt_id
                """))
        .containsExactly("train urgent 3", "urgent", "train urgent 3", "render 1800.0 1073741824");
    assertThat(ExportTest.rows(file, "SELECT command FROM jobs WHERE job_id > 2 ORDER BY job_id"))
        .containsExactly("work", Specs.commandLine(ODD_WORDS));
  }

  @Test
  void ranksByAnyResourceAndGroupsByTheLatestLabel() {
    Report report = report(0, "seat", TEAM, 2);

    assertThat(report.rows())
        .extracting(row -> row.name() + " " + row.rankHours() + " " + row.cpuHours())
        .containsExactly(
            "default 3.0 8.5",
            "ml 3.0 8.0",
            "prod 0.0 0.5",
            "web 0.0 0.0",
            "cy 3.0 2.0",
            "ana 0.0 6.0",
            "bo 0.0 0.5",
            "dee 0.0 0.0",
            "(no " + TEAM + ") 3.0 2.5",
            TEAM + "=vision 0.0 6.0",
            "render 3.0 2.0",
            "train 0.0 6.0");
    assertThat(report.toTable())
        .contains("ranked by seat", "SEAT-H", "USED-H")
        .containsPattern("default +train +2 +work\n")
        .endsWith(
            """
            POOL     EVICTOR  IN    EVICTED  IN  ATTEMPTS  CPU-H
            default  bo       prod  ana      ml         2   6.00
            """);
  }

  @Test
  void measuredUseIsCutToTheWindowAndSetAgainstTheSameAttempts() {
    Report report = report(90, "cpu", null, 0);

    assertThat(report.rows())
        .filteredOn(row -> row.name().equals("ml"))
        .extracting(
            Usage::cpuUsedHours,
            Usage::cpuUsedPercent,
            Usage::memoryPeakGib,
            Usage::memoryPeakPercent)
        .containsExactly(tuple(0.25, 25.0, 1.0, 25.0));
    assertThat(report.rows())
        .filteredOn(row -> row.evictionsCaused() > 0)
        .extracting(Usage::name, Usage::evictionsCaused)
        .containsExactly(tuple("default", 1L), tuple("prod", 1L), tuple("bo", 1L));
  }

  @Test
  void aResourceThatNobodyAskedForIsPointedOut() {
    assertThat(report(0, "gpus", null, 0).warnings()).singleElement().asString().contains("gpus");
    assertThatThrownBy(() -> report(0, "cpu", "team=vision", 0))
        .hasMessageContaining("key of a label");
  }

  private static Report report(int sinceMinute, String rank, String label, int jobs) {
    long sinceMs = EventLog.START_MS + sinceMinute * EventLog.MINUTE_MS;
    long untilMs = EventLog.START_MS + 180 * EventLog.MINUTE_MS;
    return Report.ofExport(file, new Report.Query(null, sinceMs, untilMs, rank, label, jobs));
  }
}
