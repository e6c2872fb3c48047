package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * Brings a DuckDB file, or a directory of Parquet files, up to date with the event log of every
 * pool. Only its owner can read it. It can be killed at any moment, and the next run goes on with
 * no gap or double.
 */
public final class Export {
  private static final int EVENTS_PER_COMMIT = 100_000;
  private static final List<String> TABLES = List.of("events", "jobs", "attempts", "gaps");
  private static final Pattern OWN_FILE =
      Pattern.compile(
          "(%1$s)\\.parquet|\\.(%1$s)\\.partial|\\.partial|\\..*\\.berth-copy|\\.export\\.duckdb(\\.wal)?"
              .formatted(String.join("|", TABLES)));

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
      if (parquet) {
        keepPrivate(target);
      }
      Files.createDirectories(file.getParent());
      try (Database database = Database.open(file, false);
          LogCopy copy = new LogCopy(connection, database, target, event -> {})) {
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

  /** A directory that holds anything else, such as a home, keeps its rights. */
  private static void keepPrivate(Path directory) throws IOException {
    boolean shared = false;
    if (Files.isDirectory(directory)) {
      try (Stream<Path> entries = Files.list(directory)) {
        for (Path entry : entries.toList()) {
          if (OWN_FILE.matcher(entry.getFileName().toString()).matches()) {
            PrivateFiles.restrict(entry);
          } else {
            shared = true;
          }
        }
      }
    }
    if (!shared) {
      PrivateFiles.directory(directory);
    }
  }

  /** Each file is replaced in one step, so that a reader never meets half of one. */
  private static void writeParquet(Database database, Path directory)
      throws SQLException, IOException {
    Path hidden = PrivateFiles.directory(directory.resolve(".partial"));
    for (String table : TABLES) {
      Path partial = hidden.resolve(table + ".parquet");
      database.execute(
          "COPY %s TO %s (FORMAT parquet, COMPRESSION zstd)"
              .formatted(table, Database.literal(partial)));
      Files.move(
          PrivateFiles.restrict(partial),
          directory.resolve(partial.getFileName()),
          StandardCopyOption.ATOMIC_MOVE);
    }
    Utils.delete(hidden.toFile());
  }
}
