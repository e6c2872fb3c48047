package dev.berth.analytics;

import static net.javacrumbs.jsonunit.assertj.JsonAssertions.assertThatJson;
import static net.javacrumbs.jsonunit.core.Option.IGNORING_EXTRA_FIELDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.schemas.spec.Codes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the export of each release, and compares with what that release said it holds. */
class ReleasedExportTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Of the frozen jobs' text, only a time zone looks like a symbol. */
  private static final Pattern SYMBOL = Pattern.compile(": \"(?!UTC)[A-Z_]+\"");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = "0.1.0")
  void itReadsTheSameButForTheSpellingOfCodesAndTheStartsThatItLacked(String release)
      throws Exception {
    Path file = unpack(release);
    assertHolds(file, release, (table, row) -> {});

    Database.open(file, false).close();
    assertThat(ExportTest.rows(file, "SELECT format FROM export_info")).containsExactly("2");
    assertThat(ExportTest.storageVersion(file)).isEqualTo(ExportTest.DUCKDB_1_0);
    assertHolds(
        file,
        release,
        (table, row) -> {
          if (table.equals("events")) {
            row.put(
                "detail",
                SYMBOL
                    .matcher(row.get("detail").asText())
                    .replaceAll(symbol -> Codes.ofSymbol(symbol.group())));
          } else if (row.path("started_at").isNull() && row.path("exit_code").isNumber()) {
            row.set("started_at", row.get("placed_at"));
          }
        });
  }

  @Test
  void theUsersOwnTablesAndTextAndALinkToTheFileAreKept() throws Exception {
    Path file = unpack("0.1.0");
    String detail =
        """
        {"change": "%s", "caller": "HELD", "message": "\\"change\\": \\"HELD\\"", "spec": \
        {"after": {"message": "%s"}, "roles": [{"task": {"command": "KEEP", "onDisconnect": "%s"}}]}}\
        """;
    ExportTest.rows(
        file,
        """
        CREATE TABLE prices AS SELECT 7 AS cents;
        CREATE VIEW bill AS SELECT count(*) * any_value(cents) FROM jobs, prices;
        INSERT INTO events (pool, kind, detail) VALUES ('odd', 'job-changed', '%s') RETURNING pool
        """
            .formatted(detail.formatted("FELL_BACK", "END", "KEEP")));
    Path link = Files.createSymbolicLink(directory.resolve("link.duckdb"), file);

    Database.open(link, false).close();

    assertThat(ExportTest.storageVersion(file)).isEqualTo(ExportTest.DUCKDB_1_0);
    assertThat(ExportTest.rows(file, "FROM bill")).containsExactly("77");
    assertThat(ExportTest.rows(file, "SELECT detail FROM events WHERE pool = 'odd'"))
        .containsExactly(detail.formatted("fell-back", "end", "keep"));
    assertThat(link).isSymbolicLink();
    assertThat(directory.toFile().list()).containsOnly("history.duckdb", "link.duckdb");
  }

  @Test
  void whatAKilledExportLeftInItsLogIsKept() throws Exception {
    Path file = unpack("0.1.0");
    ExportTest.rows(
        file,
        """
        PRAGMA disable_checkpoint_on_shutdown;
        INSERT INTO gaps (pool) VALUES ('late') RETURNING pool
        """);
    assertThat(directory.resolve("history.duckdb.wal")).isNotEmptyFile();

    Database.open(file, false).close();

    assertThat(ExportTest.rows(file, "SELECT pool FROM gaps")).containsExactly("late");
  }

  @Test
  void itGainsCommandsAndEvictorsFromItsEventsAndReportsThemBeforeThatToo() throws Exception {
    Path file = unpack("0.1.0");
    // The release evicted nothing while it wrote the file, so one stop becomes an eviction.
    ExportTest.rows(
        file,
        """
        UPDATE events SET detail = replace(replace(detail, 'UPDATED', 'PREEMPTED'),
          'replaced by version 2', 'evicted for train') WHERE sequence = 112;
        UPDATE attempts SET stop_cause = 'preempted' WHERE attempt_id = 8 RETURNING pool
        """);
    Report.Query query = new Report.Query(null, null, null, "cpu", "team", 100);
    byte[] untouched = Files.readAllBytes(file);
    Report before = Report.ofExport(file, query);
    assertThat(file).hasBinaryContent(untouched);

    Database.open(file, false).close();

    assertThat(ExportTest.rows(file, "SELECT command FROM jobs WHERE name = 'done'"))
        .containsExactly("echo done");
    assertThat(ExportTest.rows(file, "SELECT name FROM jobs WHERE command IS NULL")).isEmpty();
    assertThat(
            ExportTest.rows(
                file,
                "SELECT concat_ws(' ', job, evictor, evictor_job_id) FROM attempts WHERE evictor NOTNULL"))
        .containsExactly("web train 5");
    assertThat(before.evictions())
        .extracting(Eviction::byUser, Eviction::queue)
        .containsExactly(tuple("ana", "prod.web"));
    assertThat(before.rows()).extracting(Usage::command).contains("echo done");
    assertThat(Report.ofExport(file, query).toCsv()).isEqualTo(before.toCsv());
  }

  private static Path frozen(String release, String name) {
    return Path.of(System.getProperty("berth.root"), "fixtures", release, "export", name);
  }

  private Path unpack(String release) throws IOException {
    Path file = directory.resolve("history.duckdb");
    try (InputStream packed = Files.newInputStream(frozen(release, "history.duckdb.gz"))) {
      Files.copy(new GZIPInputStream(packed), file);
    }
    return file;
  }

  private static void assertHolds(Path file, String release, BiConsumer<String, ObjectNode> change)
      throws IOException, SQLException {
    for (String table : List.of("jobs", "attempts", "events", "gaps")) {
      List<JsonNode> expected = new ArrayList<>();
      for (String line : Files.readAllLines(frozen(release, table + ".jsonl"))) {
        ObjectNode row = (ObjectNode) JSON.readTree(line);
        change.accept(table, row);
        expected.add(row);
      }
      String query = "SELECT to_json(t) FROM (FROM %s ORDER BY 1, 2) AS t".formatted(table);
      assertThatJson(ExportTest.rows(file, query).toString())
          .as(table)
          .when(IGNORING_EXTRA_FIELDS)
          .isEqualTo(expected.toString());
    }
    Report report = Report.ofExport(file, new Report.Query(null, null, null));
    assertThatJson(JSON.writeValueAsString(report))
        .when(IGNORING_EXTRA_FIELDS)
        .withTolerance(1e-9)
        .isEqualTo(Files.readString(frozen(release, "report.json")));
  }
}
