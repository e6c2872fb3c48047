package dev.berth.analytics;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link Report}. Hours count what attempts requested, from placement to end. A figure
 * is null when there is nothing to work it out from.
 *
 * @param level {@code pool}, {@code queue} or {@code user}
 * @param jobs those that were live at some time in the window
 * @param starts attempts placed in the window; the waits are theirs
 * @param cpuSharePercent of the CPU hours that the pool's jobs used
 * @param cpuUtilisationPercent of the CPU hours that the pool's nodes offered
 */
public record Usage(
    String pool,
    String level,
    String name,
    long jobs,
    long starts,
    long failures,
    long preemptions,
    @Nullable Double waitMeanSeconds,
    @Nullable Double waitP50Seconds,
    @Nullable Double waitP95Seconds,
    @Nullable Double waitMaxSeconds,
    double cpuHours,
    double memoryGibHours,
    double gpuHours,
    @Nullable Double cpuSharePercent,
    @Nullable Double cpuUtilisationPercent,
    @Nullable Double memoryUtilisationPercent,
    @Nullable Double gpuUtilisationPercent) {

  /** From a row of report.sql. */
  static Usage read(ResultSet row) throws SQLException {
    return new Usage(
        row.getString("pool"),
        row.getString("level"),
        row.getString("name"),
        row.getLong("jobs"),
        row.getLong("starts"),
        row.getLong("failures"),
        row.getLong("preemptions"),
        figure(row, "wait_mean"),
        figure(row, "wait_p50"),
        figure(row, "wait_p95"),
        figure(row, "wait_max"),
        row.getDouble("cpu_hours"),
        row.getDouble("memory_hours"),
        row.getDouble("gpu_hours"),
        figure(row, "cpu_share"),
        figure(row, "cpu_utilisation"),
        figure(row, "memory_utilisation"),
        figure(row, "gpu_utilisation"));
  }

  private static @Nullable Double figure(ResultSet row, String column) throws SQLException {
    double figure = row.getDouble(column);
    return row.wasNull() ? null : figure;
  }
}
