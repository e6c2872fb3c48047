package dev.berth.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeState;
import dev.berth.avro.TaskSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Times the export of a million events. It runs only when named; docs/analytics.md says how. */
class ExportBenchmark {
  private static final int JOBS = 200_000;

  @Test
  void aMillionEventsInAGateway() throws Exception {
    JobSelector all = new JobSelector(List.of(), null, null, List.of());
    History.Query latest = new History.Query("default", all, null, null, null, 1000);
    try (EventLog log = new EventLog();
        Analyst analyst = new Analyst(log.connection, Duration.ofMinutes(10))) {
      log.node(NodeState.READY, 128).sendShortJobs(JOBS);

      assertThat(timed("first page", () -> analyst.history(latest)).total()).isEqualTo(JOBS);
      timed("again", () -> analyst.history(latest));
      log.node(NodeState.READY, 64).send();
      timed("after a new event", () -> analyst.history(latest));
      Report.Query query = new Report.Query("default", null, null, "gpu", "team", 10);
      assertThat(timed("report", () -> analyst.report(query)).rows().get(0).starts())
          .isEqualTo(JOBS);
    }
  }

  @Test
  void theLargestJobs(@TempDir Path directory) throws Exception {
    JobSelector all = new JobSelector(List.of(), null, null, List.of());
    Random random = new Random(1);
    try (EventLog log = new EventLog();
        Analyst analyst = new Analyst(log.connection, Duration.ofMinutes(10))) {
      for (int id = 1; id <= 4_000; id++) {
        EventLog.Job job = new EventLog.Job("job-" + id, id, "ana", "ml");
        JobSpec.Builder spec = EventLog.spec(job);
        if (id <= 700) {
          spec.getTask().setCommand(text(random, 200_000));
        } else if (id <= 1_000) {
          spec.setTask(TaskSpec.newBuilder().setArgv(Collections.nCopies(100_000, "a")).build());
        } else {
          spec.setLabels(
              Stream.generate(() -> text(random, 250))
                  .limit(64)
                  .collect(Collectors.toMap(key -> key, key -> text(random, 250))));
        }
        log.submit(job, spec);
        log.start(job, id, 1, 0).exit(job, id, 0).end(job, JobState.SUCCEEDED).send();
      }

      History.Query latest = new History.Query("default", all, null, null, null, 1000);
      assertThat(timed("large jobs", () -> analyst.history(latest)).total()).isEqualTo(4_000);
      Report.Query query = new Report.Query("default", null, null, "cpu", "team", 1_000);
      assertThat(timed("their report", () -> analyst.report(query)).rows()).hasSize(1_004);
      Path file = directory.resolve("large.duckdb");
      assertThat(timed("their export", () -> Export.run(log.connection, file)).jobs())
          .isEqualTo(4_000);
    }
  }

  private static String text(Random random, int length) {
    return new String(random.ints(length, 'a', 'z').toArray(), 0, length);
  }

  private static <T> T timed(String what, Callable<T> work) throws Exception {
    long startNanos = System.nanoTime();
    T result = work.call();
    System.out.printf("%s: %.1f s%n", what, (System.nanoTime() - startNanos) / 1e9);
    return result;
  }

  @Test
  void aMillionEvents(@TempDir Path directory) {
    Path file = directory.resolve("million.duckdb");
    try (EventLog log = new EventLog()) {
      log.node(NodeState.READY, 128).sendShortJobs(JOBS);

      long startNanos = System.nanoTime();
      Export.Result result = Export.run(log.connection, file);
      long exportedNanos = System.nanoTime();
      Report report = Report.ofExport(file, new Report.Query(null, null, null));

      System.out.printf(
          "%d events: export %.1f s, report %.1f s, heap limit %d MiB, file %d MiB%n",
          result.events(),
          (exportedNanos - startNanos) / 1e9,
          (System.nanoTime() - exportedNanos) / 1e9,
          Runtime.getRuntime().maxMemory() >> 20,
          file.toFile().length() >> 20);
      assertThat(result.events()).isEqualTo(5L * JOBS + 1);
      assertThat(report.rows().get(0).starts()).isEqualTo(JOBS);
    }
  }
}
