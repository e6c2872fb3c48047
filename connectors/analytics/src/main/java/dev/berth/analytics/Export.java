package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;

/**
 * Brings a DuckDB file, or a directory of Parquet files, up to date with the event log of every
 * pool. It can be killed at any moment, and the next run goes on with no gap or double.
 */
public final class Export {
  private static final int EVENTS_PER_COMMIT = 100_000;
  private static final List<String> TABLES = List.of("events", "jobs", "attempts", "gaps");

  /** What this run added, and how many rows the tables have now. */
  public record Result(
      long newEvents, long events, long jobs, long attempts, List<String> warnings) {}

  private Export() {}

  /**
   * Returns once it has read to the log's present end. The target is free for readers again then.
   *
   * @param target a file that ends in {@code .duckdb}, or else a directory for Parquet files
   * @throws SetupException if Kafka, the registry or the target cannot be used
   */
  public static Result run(Connection connection, Path target) {
    return run(connection, target, EVENTS_PER_COMMIT, () -> {});
  }

  static Result run(Connection connection, Path target, int eventsPerCommit, Runnable afterCommit) {
    boolean parquet = !Database.isDatabase(target);
    if (parquet && (Files.isRegularFile(target) || target.toString().endsWith(".parquet"))) {
      throw new SetupException(
          "expected a file that ends in .duckdb or a directory for Parquet files, found " + target);
    }
    connection.checkReachable();
    Path file = Database.fileOf(target).toAbsolutePath();
    try {
      Files.createDirectories(file.getParent());
      try (Database database = Database.open(file, false)) {
        LogCopy copy = new LogCopy(connection, database, target);
        long newEvents = copy.run(eventsPerCommit, afterCommit);
        if (parquet) {
          writeParquet(database, target);
        }
        return new Result(
            newEvents,
            database.number("SELECT count(*) FROM events"),
            database.number("SELECT count(*) FROM jobs"),
            database.number("SELECT count(*) FROM attempts"),
            copy.warnings());
      }
    } catch (SQLException | IOException e) {
      throw Database.explain(target, e);
    }
  }

  /** Each file is replaced in one step, so that a reader never meets half of one. */
  private static void writeParquet(Database database, Path directory)
      throws SQLException, IOException {
    for (String table : TABLES) {
      Path partial = directory.resolve("." + table + ".partial");
      database.execute(
          "COPY %s TO %s (FORMAT parquet, COMPRESSION zstd)"
              .formatted(table, Database.literal(partial)));
      Files.move(partial, directory.resolve(table + ".parquet"), StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
