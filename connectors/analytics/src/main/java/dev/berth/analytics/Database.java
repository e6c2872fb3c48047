package dev.berth.analytics;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * An open export. The file is attached to a database in memory, which keeps its name out of the
 * JDBC URL and gives scratch tables a home. Users' text reaches SQL only as parameters or rows.
 */
final class Database implements AutoCloseable {
  /** Raise it with any change to tables.sql that an older Berth could not keep up to date. */
  private static final int FORMAT = 1;

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final DuckDBConnection connection;

  private Database(DuckDBConnection connection) {
    this.connection = connection;
  }

  static boolean isDatabase(Path target) {
    String name = target.toString().toLowerCase(Locale.ROOT);
    return name.endsWith(".duckdb") || name.endsWith(".ddb") || name.endsWith(".db");
  }

  /** A directory of Parquet files keeps the database that they are written from. */
  static Path fileOf(Path target) {
    return isDatabase(target) ? target : target.resolve(".export.duckdb");
  }

  static Database open(Path file, boolean readOnly) throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("memory_limit", "1GB");
    settings.setProperty(
        "temp_directory",
        Path.of(System.getProperty("java.io.tmpdir"), "berth-" + UUID.randomUUID()).toString());
    Database database =
        new Database((DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings));
    try {
      database.execute(
          "ATTACH %s AS berth (TYPE duckdb%s); USE berth"
              .formatted(literal(file), readOnly ? ", READ_ONLY" : ""));
      database.prepare(file, readOnly);
      return database;
    } catch (SQLException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private void prepare(Path file, boolean readOnly) throws SQLException {
    List<String> tables = query("SHOW TABLES", row -> row.getString(1));
    if (tables.isEmpty() && !readOnly) {
      execute("BEGIN;" + script("tables.sql"));
      update("INSERT INTO export_info (format) VALUES (?)", FORMAT);
      execute("COMMIT");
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
  public void close() throws SQLException {
    connection.close();
  }
}
