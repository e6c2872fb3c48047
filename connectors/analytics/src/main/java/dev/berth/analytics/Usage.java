package dev.berth.analytics;

import static dev.berth.analytics.Rows.figure;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link Report}. Hours count what attempts requested, from placement to end. A figure
 * is null when there is nothing to work it out from.
 *
 * @param level {@code pool}, {@code queue}, {@code user}, {@code label} or {@code job}
 * @param jobs those that were live at some time in the window
 * @param starts attempts placed in the window; the waits are theirs
 * @param cpuSharePercent of the CPU hours that the pool's jobs used
 * @param cpuUtilisationPercent of the CPU hours that the pool's nodes offered
 * @param evictionsCaused attempts that were evicted for these jobs
 * @param cpuUsedHours what was measured of the attempts that have ended
 * @param cpuUsedPercent of what those same attempts requested
 * @param memoryPeakGib the highest of any one attempt
 * @param memoryPeakPercent the peaks against the requests, weighted by time
 * @param rankHours with {@code rankSharePercent}, of the resource that the report is ranked by
 * @param jobId with {@code command}, only at the level {@code job}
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
    @Nullable Double gpuUtilisationPercent,
    long evictionsCaused,
    @Nullable Double cpuUsedHours,
    @Nullable Double cpuUsedPercent,
    @Nullable Double memoryPeakGib,
    @Nullable Double memoryPeakPercent,
    double rankHours,
    @Nullable Double rankSharePercent,
    @Nullable Long jobId,
    @Nullable String command) {

  /** From a row of report.sql. */
  static Usage read(ResultSet row, @Nullable String label) throws SQLException {
    String name = row.getString("name");
    if (row.getString("level").equals("label")) {
      name = name == null ? "(no " + label + ")" : label + "=" + name;
    }
    return new Usage(
        row.getString("pool"),
        row.getString("level"),
        name,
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
        figure(row, "gpu_utilisation"),
        row.getLong("evictions_caused"),
        figure(row, "cpu_used_hours"),
        figure(row, "cpu_used_percent"),
        figure(row, "memory_peak"),
        figure(row, "memory_peak_percent"),
        row.getDouble("rank_hours"),
        figure(row, "rank_share"),
        Rows.whole(row, "listed_id"),
        row.getString("command"));
  }
}
