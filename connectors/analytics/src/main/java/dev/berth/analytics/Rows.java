package dev.berth.analytics;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads the columns that JDBC would give as 0 when they are null. */
final class Rows {
  private Rows() {}

  static @Nullable Double figure(ResultSet row, String column) throws SQLException {
    double figure = row.getDouble(column);
    return row.wasNull() ? null : figure;
  }

  static @Nullable Long whole(ResultSet row, String column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? null : number;
  }

  /** The JSON pointer to a key of a label or resource, which may itself have a slash. */
  static String pointerTo(String key) {
    return "/" + key.replace("~", "~0").replace("/", "~1");
  }
}
