package dev.berth.analytics;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.kafka.common.utils.Utils;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * An open export. The file is attached to a database in memory, which keeps its name out of the
 * JDBC URL and gives scratch tables a home. Users' text reaches SQL only as parameters or rows.
 */
final class Database implements AutoCloseable {
  /** Raise it with any change to the tables that an older Berth could not keep up to date. */
  private static final int FORMAT = 2;

  /** The storage version that DuckDB 1.0 and all its successors can open. */
  private static final String STORAGE = "v1.0.0";

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /**
   * What DuckDB may take.
   *
   * @param scratch where it makes a directory for what does not fit in memory
   */
  record Room(Path scratch, Map<String, String> settings) {
    static Room ofACommand() {
      return new Room(Path.of(System.getProperty("java.io.tmpdir")), Map.of("memory_limit", "1GB"));
    }
  }

  private final DuckDBConnection connection;

  /** For what does not fit in memory. */
  private final Path spill;

  private final Path file;

  private Database(Path file, Room room) throws SQLException, IOException {
    this.file = file;
    this.spill = Files.createTempDirectory(room.scratch(), "berth-export");
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.putAll(room.settings());
    settings.setProperty("temp_directory", spill.toString());
    this.connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
  }

  static boolean isDatabase(Path target) {
    String name = target.toString().toLowerCase(Locale.ROOT);
    return name.endsWith(".duckdb") || name.endsWith(".ddb") || name.endsWith(".db");
  }

  /** A directory of Parquet files keeps the database that they are written from. */
  static Path fileOf(Path target) {
    return isDatabase(target) ? target : target.resolve(".export.duckdb");
  }

  /** One that is opened for writing is made if need be, kept private, and put in today's format. */
  static Database open(Path file, boolean readOnly) throws SQLException, IOException {
    return open(file, readOnly, Room.ofACommand());
  }

  static Database open(Path file, boolean readOnly, Room room) throws SQLException, IOException {
    if (!readOnly && !Files.exists(file)) {
      create(file, room);
    }
    Database database = new Database(file, room);
    try {
      database.attach(readOnly);
      database.check(readOnly);
      if (readOnly) {
        database.showAsCurrent();
        return database;
      }
      if (database.hasOldestStorage()) {
        database.upgrade();
        return database;
      }
      database.replaceWithCopy();
    } catch (SQLException | IOException | RuntimeException e) {
      database.close();
      throw e;
    }
    database.close();
    return open(file, false, room);
  }

  /** DuckDB takes no empty file and makes its own by the umask, so it does that out of reach. */
  private static void create(Path file, Room room) throws SQLException, IOException {
    Path hidden = Files.createTempDirectory(file.toAbsolutePath().getParent(), ".berth");
    try {
      Path empty = hidden.resolve("empty.duckdb");
      try (Database database = new Database(empty, room)) {
        database.attachNew(empty);
      }
      Files.move(PrivateFiles.restrict(empty), file);
    } finally {
      Utils.delete(hidden.toFile());
    }
  }

  private void attach(boolean readOnly) throws SQLException {
    execute(
        "ATTACH %s AS berth (TYPE duckdb%s); USE berth"
            .formatted(literal(file), readOnly ? ", READ_ONLY" : ""));
  }

  private void attachNew(Path path) throws SQLException {
    execute(
        "ATTACH %s AS fresh (TYPE duckdb, STORAGE_VERSION '%s')".formatted(literal(path), STORAGE));
  }

  private boolean hasOldestStorage() throws SQLException {
    String sql =
        "SELECT count(*) FROM duckdb_databases()"
            + " WHERE database_name = 'berth' AND starts_with(tags['storage_version'], ?)";
    return number(sql, STORAGE) > 0;
  }

  /**
   * A file's storage version cannot be lowered in place. The copy takes the user's own tables and
   * views along, and replaces the file in one step while this process still has its lock.
   */
  private void replaceWithCopy() throws SQLException, IOException {
    Path real = file.toRealPath();
    Path hidden = real.resolveSibling("." + real.getFileName() + ".berth-copy");
    Utils.delete(hidden.toFile());
    Path copy = PrivateFiles.directory(hidden).resolve("copy.duckdb");
    try {
      // The log of a killed export must not be left beside the copy.
      execute("CHECKPOINT berth");
      attachNew(copy);
      execute("COPY FROM DATABASE berth TO fresh; CHECKPOINT fresh; DETACH fresh");
      Utils.atomicMoveWithFallback(PrivateFiles.restrict(copy), real);
    } catch (SQLException e) {
      throw new SetupException(
          "cannot rewrite %s for DuckDB 1, and left it as it was: %s"
              .formatted(file, SetupException.causeOf(e)),
          e);
    } finally {
      Utils.delete(hidden.toFile());
    }
  }

  private void check(boolean readOnly) throws SQLException {
    List<String> tables = query("SHOW TABLES", row -> row.getString(1));
    if (tables.isEmpty() && !readOnly) {
      execute("BEGIN;" + script("tables.sql") + "INSERT INTO export_info (format) VALUES (1)");
      commit();
    } else if (!tables.contains("export_info")) {
      throw new SetupException(file + " is a database that Berth did not write; use another file");
    }
    long format = number("SELECT format FROM export_info");
    if (format > FORMAT) {
      throw new SetupException(
          "%s has format %s and this Berth knows %s; upgrade Berth or use another file"
              .formatted(file, format, FORMAT));
    }
  }

  private void upgrade() throws SQLException, IOException {
    PrivateFiles.restrict(file);
    execute(script("macros.sql"));
    if (number("SELECT format FROM export_info") < FORMAT) {
      execute("BEGIN");
      addColumns();
      execute(script("format-2.sql"));
      OldDetails.respell(this);
      commit();
    }
  }

  /** A reader must leave an older file as it is, so temporary copies stand in for its tables. */
  private void showAsCurrent() throws SQLException {
    if (number("SELECT format FROM export_info") < FORMAT) {
      execute(script("macros.sql"));
      execute("CREATE TEMP TABLE jobs AS FROM jobs; CREATE TEMP TABLE attempts AS FROM attempts");
      addColumns();
    }
  }

  private void addColumns() throws SQLException {
    execute(script("format-2-columns.sql"));
    execute(script("evictors.sql"));
  }

  /** DuckDB would make its write-ahead log by the umask, anew after each checkpoint. */
  void commit() throws SQLException {
    try {
      PrivateFiles.file(Path.of(file.toRealPath() + ".wal"));
    } catch (IOException e) {
      throw explain(file, e);
    }
    execute("COMMIT");
  }

  void execute(String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(statements);
    }
  }

  void update(String sql, @Nullable Object... parameters) throws SQLException {
    try (PreparedStatement statement = bind(sql, parameters)) {
      statement.execute();
    }
  }

  <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = bind(sql, parameters);
        ResultSet rows = statement.executeQuery()) {
      List<T> read = new ArrayList<>();
      while (rows.next()) {
        read.add(reader.read(rows));
      }
      return read;
    }
  }

  long number(String sql, @Nullable Object... parameters) throws SQLException {
    return query(sql, row -> row.getLong(1), parameters).get(0);
  }

  DuckDBAppender appendToTemporary(String table) throws SQLException {
    return connection.createAppender("temp", "main", table);
  }

  private PreparedStatement bind(String sql, @Nullable Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  /** For statements that take no parameters. An absolute path is never taken for a URL. */
  static String literal(Path path) {
    return "'" + path.toAbsolutePath().toString().replace("'", "''") + "'";
  }

  static String script(String name) {
    try (InputStream in = Objects.requireNonNull(Database.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static SetupException explain(Path target, Exception failure) {
    String cause = SetupException.causeOf(failure);
    if (cause.contains("Could not set lock")) {
      return new SetupException(
          target + " is open in another process; close it there and try again", failure);
    }
    String kind = failure instanceof IOException ? failure.getClass().getSimpleName() + " " : "";
    return new SetupException("cannot use " + target + ": " + kind + cause, failure);
  }

  @Override
  public void close() throws SQLException, IOException {
    connection.close();
    Utils.delete(spill.toFile());
  }
}
