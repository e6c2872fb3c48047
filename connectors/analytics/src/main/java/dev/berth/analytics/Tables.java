package dev.berth.analytics;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * Writes events into an export. They gather in a scratch table, outside the heap, until one
 * transaction folds them into the tables (merge.sql) and stores the offsets that follow them. So
 * whenever the process dies, the rows and the offsets agree.
 */
final class Tables {
  /** The field of an event that is set, and the {@code kind} that its row gets. */
  private static final List<Kind> KINDS =
      List.of(
          new Kind("placed", "attempt-placed"),
          new Kind("running", "attempt-running"),
          new Kind("attemptEnded", "attempt-ended"),
          new Kind("stopping", "attempt-stopping"),
          new Kind("submitted", "job-submitted"),
          new Kind("waiting", "job-waiting"),
          new Kind("changed", "job-changed"),
          new Kind("update", "job-update"),
          new Kind("ended", "job-ended"),
          new Kind("nodeChanged", "node-changed"),
          new Kind("configured", "pool-configured"),
          new Kind("rejected", "rejected"));

  private record Kind(String field, String name) {}

  private final Database database;
  private final Map<String, Long> lastSequences = new HashMap<>();
  private final List<Gap> stagedGaps = new ArrayList<>();
  private final DuckDBAppender staged;
  private int stagedEvents;

  Tables(Database database) throws SQLException {
    this.database = database;
    database.execute(
        """
        CREATE TEMP MACRO code(name) AS lower(replace(name, '_', '-'));
        CREATE TEMP TABLE staged (pool VARCHAR, sequence BIGINT, time TIMESTAMP, kind VARCHAR,
          job VARCHAR, job_id BIGINT, node VARCHAR, detail VARCHAR)
        """);
    database
        .query(
            "SELECT pool, max(sequence) FROM events GROUP BY pool",
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(last -> lastSequences.put(last.getKey(), last.getValue()));
    this.staged = database.appendToTemporary("staged");
  }

  /** The next offset to read in each partition. */
  Map<Integer, Long> offsets() throws SQLException {
    Map<Integer, Long> offsets = new HashMap<>();
    database
        .query("FROM export_offsets", row -> Map.entry(row.getInt(1), row.getLong(2)))
        .forEach(next -> offsets.put(next.getKey(), next.getValue()));
    return offsets;
  }

  int stagedEvents() {
    return stagedEvents;
  }

  /** Returns the events that should have come before these and did not. */
  List<Gap> stage(EventBatch batch) throws SQLException {
    int knownGaps = stagedGaps.size();
    long last = lastSequences.getOrDefault(batch.getPool(), 0L);
    for (Event event : batch.getEvents()) {
      if (event.getSequence() > last + 1) {
        stagedGaps.add(
            new Gap(batch.getPool(), last + 1, event.getSequence() - 1, event.getTimeMs()));
      }
      last = event.getSequence();
      append(batch.getPool(), event);
    }
    lastSequences.put(batch.getPool(), last);
    return List.copyOf(stagedGaps.subList(knownGaps, stagedGaps.size()));
  }

  /** With {@code caughtUpAtMs}: the tables now hold all that had happened by then. */
  void commit(Map<Integer, Long> offsets, @Nullable Long caughtUpAtMs) throws SQLException {
    staged.flush();
    database.execute("BEGIN");
    if (stagedEvents > 0) {
      database.execute(Database.script("merge.sql"));
    }
    for (Gap gap : stagedGaps) {
      database.update(
          "INSERT INTO gaps VALUES (?, ?, ?, epoch_ms(?::BIGINT))",
          gap.pool(),
          gap.firstSequence(),
          gap.lastSequence(),
          gap.resumedAtMs());
    }
    database.execute("DELETE FROM export_offsets");
    for (Map.Entry<Integer, Long> next : offsets.entrySet()) {
      database.update("INSERT INTO export_offsets VALUES (?, ?)", next.getKey(), next.getValue());
    }
    if (caughtUpAtMs != null) {
      database.update("UPDATE export_info SET caught_up_at = epoch_ms(?::BIGINT)", caughtUpAtMs);
    }
    database.execute("COMMIT");
    database.execute("TRUNCATE staged");
    stagedGaps.clear();
    stagedEvents = 0;
  }

  private void append(String pool, Event event) throws SQLException {
    String kind = "unknown";
    String detail = "{}";
    for (Kind candidate : KINDS) {
      Object record = event.get(candidate.field());
      if (record != null) {
        kind = candidate.name();
        detail = record.toString();
        break;
      }
    }
    staged
        .beginRow()
        .append(pool)
        .append(event.getSequence())
        .appendEpochMicros(event.getTimeMs() * 1000)
        .append(kind)
        .append(event.getJob())
        .append(event.getJobId())
        .append(event.getNode())
        .append(detail)
        .endRow();
    stagedEvents++;
  }
}
