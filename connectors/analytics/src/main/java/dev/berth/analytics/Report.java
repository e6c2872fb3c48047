package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits, utilisation, preemptions and resource-hours in a window of time. For each pool the rows
 * are its total, its queues, its users, and any labels and jobs that were asked for, the heaviest
 * first.
 *
 * @param sinceMs with {@code untilMs}, the window asked for, cut to the time that the events cover
 * @param rank the resource whose hours say who is heaviest
 */
public record Report(
    long sinceMs,
    long untilMs,
    String rank,
    List<Usage> rows,
    List<Eviction> evictions,
    List<String> warnings) {

  private static final int MAX_JOBS = 1_000;

  /**
   * What to report on. A null part leaves that side open. The window's end is not in it.
   *
   * @param byLabel the key of a label, each of whose values gets a row
   * @param jobs how many of the heaviest jobs get a row
   */
  public record Query(
      @Nullable String pool,
      @Nullable Long sinceMs,
      @Nullable Long untilMs,
      String rank,
      @Nullable String byLabel,
      int jobs) {
    public Query {
      checkWindow(sinceMs, untilMs);
      checkKey("a resource to rank by, like gpu", rank);
      if (byLabel != null) {
        checkKey("the key of a label to group by, like team", byLabel);
      }
      if (jobs < 0 || jobs > MAX_JOBS) {
        throw Refusal.invalid("expected up to %d jobs to list, found %d".formatted(MAX_JOBS, jobs));
      }
    }

    public Query(@Nullable String pool, @Nullable Long sinceMs, @Nullable Long untilMs) {
      this(pool, sinceMs, untilMs, "cpu", null, 0);
    }

    private static void checkKey(String what, String key) {
      if (!key.matches("[\\w./-]{1,256}")) {
        throw Refusal.invalid("expected %s, found %s".formatted(what, Text.quote(key)));
      }
    }
  }

  static void checkWindow(@Nullable Long sinceMs, @Nullable Long untilMs) {
    if (sinceMs != null && untilMs != null && sinceMs >= untilMs) {
      throw Refusal.invalid("expected the window to start before it ends");
    }
  }

  /** From the events that the log still holds, by way of a copy that is then deleted. */
  public static Report ofLog(Connection connection, Query query) {
    try (LogMirror mirror = new LogMirror(connection, LogMirror.Bounds.NONE)) {
      mirror.catchUp();
      return mirror.report(query);
    }
  }

  /** From the file or directory that {@link Export} wrote, which needs no Kafka. */
  public static Report ofExport(Path target, Query query) {
    Path file = Database.fileOf(target);
    if (!Files.isRegularFile(file)) {
      throw new SetupException("there is no export at " + target + "; berth export makes one");
    }
    try (Database database = Database.open(file, true)) {
      long caughtUpMs = database.number("SELECT epoch_ms(caught_up_at) FROM export_info");
      return ReportReader.read(database, query, caughtUpMs, Integer.MAX_VALUE, Gap::warning);
    } catch (SQLException | IOException e) {
      throw Database.explain(target, e);
    }
  }

  /** With the rows of another pool, in the same window, after its own. */
  public Report plus(Report other) {
    return new Report(
        sinceMs,
        untilMs,
        rank,
        Stream.concat(rows.stream(), other.rows.stream()).toList(),
        Stream.concat(evictions.stream(), other.evictions.stream()).toList(),
        Stream.concat(warnings.stream(), other.warnings.stream()).distinct().toList());
  }

  Report warning(List<String> more) {
    return plus(new Report(sinceMs, untilMs, rank, List.of(), List.of(), more));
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
