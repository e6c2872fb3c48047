package dev.berth.analytics;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Event;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes an export's tables. Events gather in a scratch table, outside the heap, and are
 * folded into the tables (merge.sql) in the transaction that stores the bookmarks after them. So
 * whenever the process dies, the rows and the bookmarks agree.
 */
final class Tables {
  /** The topic that was last read. Its name is null in format 1, and both are in a new export. */
  record Source(@Nullable String topic, @Nullable String topicId) {}

  private record StoredEra(int parent, long firstSequence, Era.Ids jobs, Era.Ids attempts) {}

  private final Database database;
  private final DuckDBAppender staged;
  private boolean anyStaged;
  private int uncommittedEvents;

  Tables(Database database) throws SQLException {
    this.database = database;
    database.execute(
        """
        CREATE TEMP MACRO given(number) AS number %% %d;
        CREATE TEMP TABLE staged (pool VARCHAR, sequence BIGINT, time TIMESTAMP, kind VARCHAR,
          job VARCHAR, job_id BIGINT, node VARCHAR, attempt_id BIGINT, detail VARCHAR,
          evictor_job_id BIGINT);
        BEGIN
        """
            .formatted(Era.SPAN));
    this.staged = database.appendToTemporary("staged");
  }

  Source source() throws SQLException {
    return database
        .query(
            "SELECT topic, topic_id FROM export_info",
            row -> new Source(row.getString(1), row.getString(2)))
        .get(0);
  }

  Map<Integer, Bookmark> bookmarks() throws SQLException {
    return database
        .query(
            "SELECT partition, next_offset, last_offset, last_timestamp_ms FROM export_offsets",
            row -> {
              Bookmark.Last last = new Bookmark.Last(row.getLong(3), row.getLong(4));
              boolean none = row.wasNull();
              return Map.entry(row.getInt(1), new Bookmark(row.getLong(2), none ? null : last));
            })
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  List<Gap> gaps(String pool) throws SQLException {
    return Gap.in(database, pool);
  }

  /** Each at the index of its number. */
  List<Era> eras(String pool) throws SQLException {
    List<Era> eras = new ArrayList<>(List.of(Era.FIRST));
    for (StoredEra era :
        database.query(
            "SELECT * EXCLUDE (pool, era) FROM export_eras WHERE pool = ? ORDER BY era",
            row ->
                new StoredEra(
                    row.getInt(1),
                    row.getLong(2),
                    new Era.Ids(row.getLong(3), row.getLong(4)),
                    new Era.Ids(row.getLong(5), row.getLong(6))),
            pool)) {
      eras.add(
          new Era(
              eras.size(),
              eras.get(era.parent()),
              era.firstSequence(),
              era.jobs(),
              era.attempts()));
    }
    return eras;
  }

  /** Among the events from one sequence key up to another. */
  PoolHistory.Highest highest(String pool, long from, long to) throws SQLException {
    fold();
    return database
        .query(
            """
            SELECT max(given(sequence)), max(given(job_id)), max(given(attempt_id)) FROM events
            WHERE pool = ? AND sequence >= ? AND sequence < ?
            """,
            row -> new PoolHistory.Highest(row.getLong(1), row.getLong(2), row.getLong(3)),
            pool,
            from,
            to)
        .get(0);
  }

  /** Of the events from one sequence key up to another. */
  List<PoolHistory.Mark> marks(String pool, long from, long to) throws SQLException {
    fold();
    return database.query(
        """
        SELECT given(sequence), epoch_ms(time), job, node FROM events
        WHERE pool = ? AND sequence >= ? AND sequence < ?
        """,
        row ->
            new PoolHistory.Mark(
                row.getLong(1), row.getLong(2), row.getString(3), row.getString(4)),
        pool,
        from,
        to);
  }

  /** A large event counts as several, since all of them must fit in memory to be folded. */
  int uncommittedEvents() {
    return uncommittedEvents;
  }

  void stage(String pool, Era era, EventRow row) throws SQLException {
    Event event = row.event();
    Long attemptId = row.attemptId();
    Long evictorId = event.getStopping() == null ? null : event.getStopping().getEvictorJobId();
    String detail = row.json();
    staged
        .beginRow()
        .append(pool)
        .append(era.sequenceKey(event.getSequence()))
        .appendEpochMicros(event.getTimeMs() * 1000)
        .append(row.kind())
        .append(event.getJob())
        .append(event.getJobId() == null ? null : Long.valueOf(era.jobKey(event.getJobId())))
        .append(event.getNode())
        .append(attemptId == null ? null : Long.valueOf(era.attemptKey(attemptId)))
        .append(detail)
        .append(evictorId == null ? null : Long.valueOf(era.jobKey(evictorId)))
        .endRow();
    anyStaged = true;
    // DuckDB parses up to 2,048 rows at once, in some twenty times their size.
    uncommittedEvents += Math.max(1, (detail.length() - 4096) / 32);
  }

  void add(Gap gap) throws SQLException {
    database.update(
        "INSERT INTO gaps VALUES (?, ?, ?, epoch_ms(?::BIGINT))",
        gap.pool(),
        gap.firstSequence(),
        gap.lastSequence(),
        gap.resumedAtMs());
  }

  /** Also ends the jobs and attempts that the scheduler no longer knows, since it never will. */
  void begin(String pool, Era era) throws SQLException {
    fold();
    database.update(
        "INSERT INTO export_eras VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        pool,
        era.number(),
        requireNonNull(era.parent()).number(),
        era.firstSequence(),
        era.jobs().kept(),
        era.jobs().taken(),
        era.attempts().kept(),
        era.attempts().taken());
    endForgotten(pool, "jobs", "job_id", "state", era::jobKey);
    endForgotten(pool, "attempts", "attempt_id", "outcome", era::attemptKey);
  }

  private void endForgotten(
      String pool, String table, String id, String result, LongUnaryOperator keyOf)
      throws SQLException {
    String forgotten =
        database
            .query(
                "SELECT %s FROM %s WHERE pool = ? AND ended_at IS NULL".formatted(id, table),
                row -> row.getLong(1),
                pool)
            .stream()
            .filter(key -> keyOf.applyAsLong(key % Era.SPAN) != key)
            .toList()
            .toString();
    database.update(
        """
        UPDATE %s SET %s = 'lost', message = 'the scheduler went back to before it',
          ended_at = (SELECT arg_max(time, sequence) FROM events WHERE pool = $1)
        WHERE pool = $1 AND %s IN (SELECT unnest($2::VARCHAR::BIGINT[]))
        """
            .formatted(table, result, id),
        pool,
        forgotten);
  }

  void bookmark(Source source, Map<Integer, Bookmark> bookmarks) throws SQLException {
    database.update(
        "UPDATE export_info SET topic = ?, topic_id = ?", source.topic(), source.topicId());
    database.execute("DELETE FROM export_offsets");
    for (Map.Entry<Integer, Bookmark> entry : bookmarks.entrySet()) {
      Bookmark.Last last = entry.getValue().last();
      database.update(
          "INSERT INTO export_offsets VALUES (?, ?, ?, ?)",
          entry.getKey(),
          entry.getValue().nextOffset(),
          last == null ? null : last.offset(),
          last == null ? null : last.timestampMs());
    }
  }

  /** The tables hold all that had happened by then. */
  void caughtUp(long timeMs) throws SQLException {
    database.update("UPDATE export_info SET caught_up_at = epoch_ms(?::BIGINT)", timeMs);
  }

  void commit() throws SQLException {
    fold();
    database.commit();
    database.execute("BEGIN");
    uncommittedEvents = 0;
  }

  private void fold() throws SQLException {
    if (anyStaged) {
      staged.flush();
      database.execute(Database.script("merge.sql"));
      database.execute(Database.script("evictors.sql"));
      database.execute("TRUNCATE staged");
      anyStaged = false;
    }
  }
}
