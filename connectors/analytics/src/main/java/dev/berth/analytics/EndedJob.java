package dev.berth.analytics;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job at its last end. What only a dropped event could tell is null.
 *
 * @param command with {@code message}, cut to 1,000 characters
 * @param endings more than 1 if it was retried
 * @param exitCode of the last attempt, if the job has one instance
 * @param cpuSeconds what was measured, beside {@code cpuSecondsRequested}
 * @param peakMemory with {@code memoryRequested}, the highest of any one attempt
 */
public record EndedJob(
    String name,
    long jobId,
    String state,
    @Nullable String user,
    @Nullable String queue,
    @Nullable String type,
    @Nullable Long priority,
    @Nullable Long instances,
    @Nullable String cronJob,
    Map<String, String> labels,
    @Nullable String command,
    @Nullable Long submittedMs,
    @Nullable Long startedMs,
    long endedMs,
    int endings,
    long attempts,
    long preemptions,
    @Nullable Long exitCode,
    @Nullable String failedIds,
    @Nullable String message,
    double cpuSecondsRequested,
    @Nullable Double cpuSeconds,
    @Nullable Long memoryRequested,
    @Nullable Long peakMemory) {

  private static final ObjectReader LABELS = new ObjectMapper().readerForMapOf(String.class);

  /** From a row of history.sql. */
  static EndedJob read(ResultSet row) throws SQLException {
    return new EndedJob(
        row.getString("name"),
        row.getLong("job_id"),
        row.getString("state"),
        row.getString("user"),
        row.getString("queue"),
        row.getString("type"),
        Rows.whole(row, "priority"),
        Rows.whole(row, "instances"),
        row.getString("cron_job"),
        labels(row.getString("labels")),
        row.getString("command"),
        Rows.whole(row, "submitted_ms"),
        Rows.whole(row, "started_ms"),
        row.getLong("ended_ms"),
        row.getInt("endings"),
        row.getLong("attempts"),
        row.getLong("preemptions"),
        Rows.whole(row, "exit_code"),
        row.getString("failed_ids"),
        row.getString("message"),
        row.getDouble("cpu_seconds_requested"),
        Rows.figure(row, "cpu_seconds"),
        Rows.whole(row, "memory_requested"),
        Rows.whole(row, "peak_memory"));
  }

  private static Map<String, String> labels(@Nullable String json) throws SQLException {
    try {
      return json == null ? Map.of() : LABELS.readValue(json);
    } catch (JsonProcessingException e) {
      throw new SQLException("a job's labels are not JSON", e);
    }
  }
}
