package dev.berth.analytics;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Works a {@link Report} out from an export's tables. */
final class ReportReader {
  /** What the events count a resource in, where that is not whole units. Memory is given in GiB. */
  private static final Map<String, Long> UNITS =
      Map.of("cpu", 1000L, "gpu", 1000L, "memory", 1L << 30);

  private ReportReader() {}

  /**
   * @param caughtUpMs what still runs counts up to then, since a quiet pool writes no events
   * @param mostRows for each level of each pool
   */
  static Report read(
      Database database,
      Report.Query query,
      long caughtUpMs,
      int mostRows,
      Function<Gap, String> wording)
      throws SQLException {
    long knownUntilMs =
        Math.max(caughtUpMs, database.number("SELECT epoch_ms(max(time)) + 1 FROM events"));
    long untilMs =
        Math.min(Objects.requireNonNullElse(query.untilMs(), knownUntilMs), knownUntilMs);
    long firstMs =
        database.number("SELECT coalesce(epoch_ms(min(time)), ?::BIGINT) FROM events", untilMs);
    long sinceMs = Math.max(Objects.requireNonNullElse(query.sinceMs(), firstMs), firstMs);
    List<String> warnings = new ArrayList<>();
    // A gap before the window matters too: it may hide the start of something that still runs.
    Gap.in(database, query.pool()).forEach(gap -> warnings.add(wording.apply(gap)));
    if (sinceMs >= untilMs) {
      return new Report(sinceMs, sinceMs, query.rank(), List.of(), List.of(), warnings);
    }
    String label = query.byLabel();
    Set<String> cut = new TreeSet<>();
    List<Usage> rows =
        database.query(
            Database.script("report.sql"),
            row -> {
              if (row.getLong("places") > mostRows) {
                cut.add(row.getString("level"));
              }
              return Usage.read(row, label);
            },
            sinceMs,
            untilMs,
            query.pool(),
            Era.SPAN,
            Rows.pointerTo(query.rank()),
            UNITS.getOrDefault(query.rank(), 1L),
            label == null ? null : Rows.pointerTo(label),
            query.jobs(),
            mostRows);
    List<Eviction> evictions =
        database.query(
            Database.script("evictions.sql"),
            row -> {
              if (row.getLong("places") > mostRows) {
                cut.add("eviction");
              }
              return Eviction.read(row);
            },
            sinceMs,
            untilMs,
            query.pool(),
            mostRows);
    for (String level : cut) {
      warnings.add(
          "only the %d heaviest %ss are listed; a report from Kafka or an export has all"
              .formatted(mostRows, level));
    }
    rows.stream()
        .filter(row -> row.level().equals("pool") && row.cpuHours() > 0 && row.rankHours() == 0)
        .forEach(
            row ->
                warnings.add(
                    "pool %s: nothing that ran in that time asked for %s, so it is ranked by cpu"
                        .formatted(row.pool(), query.rank())));
    return new Report(sinceMs, untilMs, query.rank(), rows, evictions, warnings);
  }
}
