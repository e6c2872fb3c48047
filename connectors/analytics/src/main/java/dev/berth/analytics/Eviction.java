package dev.berth.analytics;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How often one user's jobs in one queue evicted another's, in the window of a {@link Report}.
 *
 * @param byUser with {@code byQueue}, null if the log no longer says whose job it was
 * @param cpuHours what the evicted attempts had held, from their placement on
 */
public record Eviction(
    String pool,
    @Nullable String byUser,
    @Nullable String byQueue,
    String user,
    String queue,
    long attempts,
    double cpuHours) {

  /** From a row of evictions.sql. */
  static Eviction read(ResultSet row) throws SQLException {
    return new Eviction(
        row.getString("pool"),
        row.getString("by_user"),
        row.getString("by_queue"),
        row.getString("user"),
        row.getString("queue"),
        row.getLong("attempts"),
        row.getDouble("cpu_hours"));
  }
}
