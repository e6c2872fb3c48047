package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Waits, utilisation, preemptions and resource-hours in a window of time. For each pool the rows
 * are its total, its queues and its users, those with the most CPU hours first.
 *
 * @param sinceMs with {@code untilMs}, the window asked for, cut to the time that the events cover
 */
public record Report(long sinceMs, long untilMs, List<Usage> rows, List<String> warnings) {
  /** What to report on. A null part leaves that side open. The window's end is not in it. */
  public record Query(@Nullable String pool, @Nullable Long sinceMs, @Nullable Long untilMs) {
    public Query {
      if (sinceMs != null && untilMs != null && sinceMs >= untilMs) {
        throw Refusal.invalid("expected the window to start before it ends");
      }
    }
  }

  /** From the events that the log still holds, by way of an export that is then deleted. */
  public static Report ofLog(Connection connection, Query query) {
    try {
      Path scratch = Files.createTempDirectory("berth-report");
      try {
        Path file = scratch.resolve("log.duckdb");
        List<String> skipped = Export.run(connection, file).warnings();
        Report report = ofExport(file, query);
        return new Report(
            report.sinceMs,
            report.untilMs,
            report.rows,
            Stream.concat(skipped.stream(), report.warnings.stream()).distinct().toList());
      } finally {
        Utils.delete(scratch.toFile());
      }
    } catch (IOException e) {
      throw Database.explain(Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  /** From the file or directory that {@link Export} wrote, which needs no Kafka. */
  public static Report ofExport(Path target, Query query) {
    Path file = Database.fileOf(target);
    if (!Files.isRegularFile(file)) {
      throw new SetupException("there is no export at " + target + "; berth export makes one");
    }
    try (Database database = Database.open(file, true)) {
      return read(database, query);
    } catch (SQLException | IOException e) {
      throw Database.explain(target, e);
    }
  }

  private static Report read(Database database, Query query) throws SQLException {
    // What still runs counts up to the export, since a quiet pool writes no events.
    long knownUntilMs =
        database.number(
            """
            SELECT greatest(epoch_ms(caught_up_at), (SELECT epoch_ms(max(time)) + 1 FROM events), 0)
            FROM export_info
            """);
    long untilMs = query.untilMs == null ? knownUntilMs : Math.min(query.untilMs, knownUntilMs);
    long firstMs =
        database.number("SELECT coalesce(epoch_ms(min(time)), ?::BIGINT) FROM events", untilMs);
    long sinceMs = query.sinceMs == null ? firstMs : Math.max(query.sinceMs, firstMs);
    List<String> warnings = new ArrayList<>();
    // A gap before the window matters too: it may hide the start of something that still runs.
    for (Gap gap : Gap.in(database, query.pool)) {
      warnings.add(gap.warning());
    }
    if (sinceMs >= untilMs) {
      return new Report(sinceMs, sinceMs, List.of(), warnings);
    }
    List<Usage> rows =
        database.query(
            Database.script("report.sql"), Usage::read, sinceMs, untilMs, query.pool, Era.SPAN);
    return new Report(sinceMs, untilMs, rows, warnings);
  }

  /** For a terminal: a table for each pool. */
  public String toTable() {
    return ReportText.table(this);
  }

  /** With a header, and no cell that a spreadsheet would take for a formula. */
  public String toCsv() {
    return ReportText.csv(this);
  }
}
