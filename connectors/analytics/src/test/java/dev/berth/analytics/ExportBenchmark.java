package dev.berth.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.NodeState;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Times the export of a million events. It runs only when named; docs/analytics.md says how. */
class ExportBenchmark {
  private static final int JOBS = 200_000;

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
