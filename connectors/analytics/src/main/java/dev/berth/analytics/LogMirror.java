package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Text;
import dev.berth.schemas.wire.Partitions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A temporary export that holds what the event log holds, and no more: it takes new events in, and
 * begins again once the log has lost any. So its answers are those of a fresh export. If it
 * outgrows its bounds, it begins again further on in the largest partition, and says so.
 *
 * <p>It is for one thread. The database is open only during a call, so it takes no memory between.
 */
final class LogMirror implements AutoCloseable {
  private static final int MAX_NOTES = 10;

  /**
   * @param settings DuckDB's
   * @param mostRows of each level of a report
   */
  record Bounds(long diskBytes, int eventsPerCommit, int mostRows, Map<String, String> settings) {
    static final Bounds NONE =
        new Bounds(
            Long.MAX_VALUE, 100_000, Integer.MAX_VALUE, Database.Room.ofACommand().settings());
  }

  /** Ends a reading whose copy will be thrown away. */
  private static final class Abandoned extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Connection connection;
  private final Bounds bounds;
  private final Admin admin;
  private final Scratch scratch;
  private final Path file;

  /** The offsets before which there was no room, by partition. */
  private final Map<Integer, Long> floors = new HashMap<>();

  private final Set<String> unreadable = new LinkedHashSet<>();

  /** The log as it was when the copy last caught up, if it has. */
  private @Nullable LogExtent copied;

  private long caughtUpMs;
  private volatile long eventsRead;

  LogMirror(Connection connection, Bounds bounds) {
    connection.checkReachable();
    this.connection = connection;
    this.bounds = bounds;
    Path parent = Database.Room.ofACommand().scratch();
    try {
      scratch = new Scratch(parent);
    } catch (IOException e) {
      throw Database.explain(parent, e);
    }
    file = scratch.directory().resolve("log.duckdb");
    admin = connection.admin();
  }

  /** How far the present reading has come. Any thread may ask. */
  long eventsRead() {
    return eventsRead;
  }

  boolean hasCopy() {
    return copied != null;
  }

  void catchUp() {
    long startMs = System.currentTimeMillis();
    LogExtent log = LogExtent.of(connection, admin);
    LogExtent before = copied;
    try {
      if (before != null && !log.continues(before)) {
        floors.clear();
        discard();
      } else if (before != null && !firstOffsets(log).equals(firstOffsets(before))) {
        discard();
      }
      while (!log.equals(copied)) {
        copy(log);
      }
      caughtUpMs = startMs;
    } catch (SQLException | IOException e) {
      throw Database.explain(file, e);
    }
  }

  private List<Long> firstOffsets(LogExtent log) {
    return IntStream.range(0, log.starts().size())
        .mapToObj(i -> Math.max(log.starts().get(i), floors.getOrDefault(i, 0L)))
        .toList();
  }

  /** Either catches up, or leaves no copy. */
  private void copy(LogExtent log) throws SQLException, IOException {
    if (copied == null) {
      discard();
    }
    boolean fresh = copied == null;
    copied = null;
    try (Database database = open(false)) {
      if (fresh) {
        for (Map.Entry<Integer, Long> floor : floors.entrySet()) {
          database.update(
              "INSERT INTO export_offsets (partition, next_offset) VALUES (?, ?)",
              floor.getKey(),
              floor.getValue());
        }
      }
      try (LogCopy copy = new LogCopy(connection, database, file, Abridgement::abridge)) {
        Runnable check = () -> check(copy, log);
        copy.run(bounds.eventsPerCommit(), check);
        check.run();
        copy.unreadable().stream().limit(MAX_NOTES - unreadable.size()).forEach(unreadable::add);
      }
    } catch (Abandoned e) {
      return;
    }
    copied = log;
  }

  private void check(LogCopy copy, LogExtent log) {
    eventsRead = copy.events();
    if (Thread.currentThread().isInterrupted()) {
      throw new SetupException("stopped reading the event log");
    }
    if (copy.foundOtherLog()) {
      floors.clear();
      throw new Abandoned();
    }
    if (file.toFile().length() + wal().toFile().length() > bounds.diskBytes()) {
      raiseFloor(copy.bookmarks(), log);
      throw new Abandoned();
    }
  }

  /** Of the partition that took most, keeps half as many records as fitted: the newest. */
  private void raiseFloor(Map<Integer, Bookmark> reached, LogExtent log) {
    List<Long> first = firstOffsets(log);
    Map<Integer, Long> taken = new HashMap<>();
    for (int i = 0; i < first.size(); i++) {
      long next = reached.getOrDefault(i, Bookmark.START).nextOffset();
      taken.put(i, Math.min(next, log.ends().get(i)) - first.get(i));
    }
    Map.Entry<Integer, Long> most = Collections.max(taken.entrySet(), Map.Entry.comparingByValue());
    if (most.getValue() <= 0) {
      throw new SetupException("the copy of the event log has no room for any of it");
    }
    floors.put(most.getKey(), log.ends().get(most.getKey()) - most.getValue() / 2);
  }

  private void discard() throws IOException {
    copied = null;
    eventsRead = 0;
    unreadable.clear();
    Files.deleteIfExists(file);
    Files.deleteIfExists(wal());
  }

  private Path wal() {
    return Path.of(file + ".wal");
  }

  private Database open(boolean readOnly) throws SQLException, IOException {
    return Database.open(file, readOnly, new Database.Room(scratch.directory(), bounds.settings()));
  }

  Report report(Report.Query query) {
    try (Database database = open(true)) {
      return ReportReader.read(database, query, caughtUpMs, bounds.mostRows(), this::warning)
          .warning(notes(database, query.pool()));
    } catch (SQLException | IOException e) {
      throw Database.explain(file, e);
    }
  }

  History history(History.Query query) {
    try (Database database = open(true)) {
      History page = History.read(database, query, this::warning);
      List<String> warnings = new ArrayList<>(page.warnings());
      warnings.addAll(notes(database, query.pool()));
      return new History(page.jobs(), page.total(), page.next(), warnings);
    } catch (SQLException | IOException e) {
      throw Database.explain(file, e);
    }
  }

  private String warning(Gap gap) {
    return gap.firstSequence() == 1 && isCutShort(gap.pool())
        ? "pool %s: the gateway's copy of the log does not reach back before %s, for lack of room; `berth export` has it all"
            .formatted(gap.pool(), Instant.ofEpochMilli(gap.resumedAtMs()))
        : gap.warningOfLog();
  }

  private boolean isCutShort(String pool) {
    List<Long> starts = Objects.requireNonNull(copied).starts();
    int partition = Partitions.ofPool(pool, starts.size());
    return floors.getOrDefault(partition, 0L) > starts.get(partition);
  }

  /** What an answer lacks or changes, beside gaps. */
  private List<String> notes(Database database, @Nullable String pool) throws SQLException {
    List<String> notes = new ArrayList<>(unreadable);
    notes.addAll(
        database.query(
            "SELECT DISTINCT pool FROM export_eras WHERE coalesce(pool = ?::VARCHAR, true) ORDER BY pool",
            row ->
                "pool %s: the scheduler has gone back, as after a restore; both histories count, and ids that came again have a multiple of %d added"
                    .formatted(row.getString(1), Era.SPAN),
            pool));
    if (pool != null && database.number("SELECT count(*) FROM events WHERE pool = ?", pool) == 0) {
      notes.add(
          "pool %s: %s does not reach back to any of its events"
              .formatted(
                  Text.printable(pool),
                  isCutShort(pool)
                      ? "for lack of room, the gateway's copy of the log"
                      : "the log"));
    }
    return notes;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    try {
      scratch.close();
    } catch (IOException e) {
      throw Database.explain(file, e);
    }
  }
}
