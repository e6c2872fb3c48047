package dev.berth.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.analytics.EventLog.Job;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final Job TRAIN = new Job("train", 1, "ana", "ml");
  private static final Job SERVE = new Job("serve", 2, "bo", "ml");
  private static final Job STUCK = new Job("stuck", 3, "cy", "web");
  private static final String HEADER =
      "pool,level,name,jobs,starts,failures,preemptions,wait_mean_seconds,wait_p50_seconds,"
          + "wait_p95_seconds,wait_max_seconds,cpu_hours,memory_gib_hours,gpu_hours,"
          + "cpu_share_percent,cpu_utilisation_percent,memory_utilisation_percent,"
          + "gpu_utilisation_percent,evictions_caused,cpu_used_hours,cpu_used_percent,"
          + "memory_peak_gib,memory_peak_percent,rank_hours,rank_share_percent,job_id,command\n";

  @TempDir static Path directory;
  private static Path file;

  /**
   * The node has 8 CPUs for two hours, then 16. One attempt never ends, and one job never starts.
   */
  @BeforeAll
  static void exportAHistory() {
    file = directory.resolve("history.duckdb");
    try (EventLog log = new EventLog()) {
      log.node(NodeState.READY, 8).submit(TRAIN).start(TRAIN, 1, 6, 0).submit(SERVE).submit(STUCK);
      log.atMinute(60).evict(TRAIN, 1, SERVE, true).start(SERVE, 2, 2, 60);
      log.atMinute(90).start(TRAIN, 3, 4, 30);
      log.atMinute(120)
          .exit(TRAIN, 3, 1)
          .end(TRAIN, JobState.FAILED)
          .node(NodeState.READY, 16)
          .send();
      Export.run(log.connection, file);
    }
  }

  @Test
  void addsUpByQueueAndUser() {
    assertThat(Report.ofExport(file, minutes(0, 180)).toCsv())
        .isEqualTo(
            HEADER
                + """
                default,pool,default,3,3,1,1,1800,1800,3420,3600,12,3.5,0,100,37.5,,,1,,,,,12,100,,
                default,queue,ml,2,3,1,1,1800,1800,3420,3600,12,3.5,0,100,37.5,,,1,,,,,12,100,,
                default,queue,web,1,0,0,0,,,,,0,0,0,0,0,,,0,,,,,0,0,,
                default,user,ana,1,2,1,1,900,900,1710,1800,8,1.5,0,66.666667,25,,,0,,,,,8,66.666667,,
                default,user,bo,1,1,0,0,3600,3600,3600,3600,4,2,0,33.333333,12.5,,,1,,,,,4,33.333333,,
                default,user,cy,1,0,0,0,,,,,0,0,0,0,0,,,0,,,,,0,0,,
                """);
  }

  @Test
  void countsOnlyWhatLiesInTheWindow() {
    assertThat(Report.ofExport(file, minutes(105, 165)).toTable())
        .isEqualTo(
            """
            From 2024-03-01T01:45:00Z to 2024-03-01T02:45:00Z
                          JOBS  STARTS  FAILED  PREEMPTED  WAIT-P50  WAIT-P95  CPU-H  GIB-H  GPU-H   SHARE    CPU  MEMORY  GPU
            pool default     3       0       1          0         -         -   3.00   1.25   0.00  100.0%  21.4%       -    -
              queue ml       2       0       1          0         -         -   3.00   1.25   0.00  100.0%  21.4%       -    -
              queue web      1       0       0          0         -         -   0.00   0.00   0.00    0.0%   0.0%       -    -
              user bo        1       0       0          0         -         -   2.00   1.00   0.00   66.7%  14.3%       -    -
              user ana       1       0       1          0         -         -   1.00   0.25   0.00   33.3%   7.1%       -    -
              user cy        1       0       0          0         -         -   0.00   0.00   0.00    0.0%   0.0%       -    -
            """);
  }

  @Test
  void anotherPoolOrAnEarlierTimeHasNoRows() {
    assertThat(Report.ofExport(file, new Report.Query("other", null, null)).rows()).isEmpty();
    assertThat(Report.ofExport(file, minutes(-60, -1)).toCsv()).isEqualTo(HEADER);
  }

  @Test
  void readsTheLogItselfAndGivesNoUtilisationOfUnknownNodes() {
    try (EventLog log = new EventLog()) {
      log.node(NodeState.READY, 8).submit(TRAIN).send();
      log.dropAll();
      log.start(TRAIN, 1, 2, 0).atMinute(30).exit(TRAIN, 1, 0).node(NodeState.DRAINED, 8).send();

      Report report = Report.ofLog(log.connection, minutes(0, 60));

      assertThat(report.warnings()).singleElement().asString().contains("dropped events 1 to 2");
      assertThat(report.rows()).extracting(Usage::name).containsExactly("default", "ml", "ana");
      assertThat(report.rows()).extracting(Usage::cpuHours).containsOnly(1.0);
      assertThat(report.rows()).extracting(Usage::cpuUtilisationPercent).containsOnlyNulls();
    }
  }

  @Test
  void noCellIsAFormula() {
    List<Usage> rows =
        List.of("=1+1", "+a", "-a", "@a", "\t=a", "a;=b", "a,\"b\"", "a-b@c").stream()
            .map(
                name ->
                    new Usage(
                        "p", "user", name, 0, 0, 0, 0, null, null, null, null, 0, 0, 0, null, null,
                        null, null, 0, null, null, null, null, 0, null, null, name))
            .toList();

    assertThat(new Report(0, 1, "cpu", rows, List.of(), List.of()).toCsv().lines().skip(1))
        .allSatisfy(
            line ->
                assertThat(line).endsWith(line.substring("p,user".length(), line.indexOf(",0,"))))
        .map(line -> line.substring("p,user,".length(), line.indexOf(",0,")))
        .containsExactly(
            "'=1+1", "'+a", "'-a", "'@a", "' =a", "\"a;'=b\"", "\"a,\"\"b\"\"\"", "a-b@c");
  }

  private static Report.Query minutes(int since, int until) {
    return new Report.Query(
        null,
        EventLog.START_MS + since * EventLog.MINUTE_MS,
        EventLog.START_MS + until * EventLog.MINUTE_MS);
  }
}
