package dev.berth.analytics;

import static net.javacrumbs.jsonunit.assertj.JsonAssertions.assertThatJson;
import static net.javacrumbs.jsonunit.core.Option.IGNORING_EXTRA_FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the export of each release, and compares with what that release said it holds. */
class ReleasedExportTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = "0.1.0")
  void itReadsTheSameBeforeAndAfterItIsPutInTodaysFormat(String release) throws Exception {
    Path frozen = Path.of(System.getProperty("berth.root"), "fixtures", release, "export");
    Path file = directory.resolve("history.duckdb");
    try (InputStream packed = Files.newInputStream(frozen.resolve("history.duckdb.gz"))) {
      Files.copy(new GZIPInputStream(packed), file);
    }
    assertHolds(file, frozen);

    Database.open(file, false).close();

    assertThat(ExportTest.rows(file, "SELECT format FROM export_info")).containsExactly("2");
    assertHolds(file, frozen);
  }

  private static void assertHolds(Path file, Path frozen) throws IOException, SQLException {
    for (String table : List.of("jobs", "attempts", "events", "gaps")) {
      String query = "SELECT to_json(t) FROM (FROM %s ORDER BY 1, 2) AS t".formatted(table);
      assertThatJson(ExportTest.rows(file, query).toString())
          .as(table)
          .when(IGNORING_EXTRA_FIELDS)
          .isEqualTo(Files.readAllLines(frozen.resolve(table + ".jsonl")).toString());
    }
    Report report = Report.ofExport(file, new Report.Query(null, null, null));
    assertThatJson(new ObjectMapper().writeValueAsString(report))
        .when(IGNORING_EXTRA_FIELDS)
        .withTolerance(1e-9)
        .isEqualTo(Files.readString(frozen.resolve("report.json")));
  }
}
