-- One page of ended jobs. History.java puts its conditions and the most rows in the two blanks.
WITH
newest AS (
  SELECT pool, job_id, name, "user", queue, type, priority, instances, cron_job, state, labels, endings,
    submitted_at, started_at, ended_at,
    left(command, 1000) AS command, left(message, 1000) AS message, failed_ids
  FROM jobs WHERE %s ORDER BY ended_at DESC, job_id DESC LIMIT %d),

-- Labels and sets of ids can be long, so a page also ends after about a million characters of them.
page AS (
  FROM newest QUALIFY coalesce(sum(length(concat(labels, failed_ids))) OVER (
    ORDER BY ended_at DESC, job_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) < 1000000),

runs AS (
  SELECT job_id, count(*) AS attempts,
    count(*) FILTER (stop_cause = 'preempted') AS preemptions,
    arg_max_null(exit_code, (placed_at, attempt_id)) AS exit_code,
    sum(cpu * epoch(ended_at - placed_at)) AS cpu_seconds_requested,
    sum(cpu_seconds) AS cpu_seconds,
    nullif(max(memory_bytes), 0) AS memory_requested,
    max(peak_memory_bytes) AS peak_memory
  FROM attempts SEMI JOIN page USING (pool, job_id) GROUP BY job_id)

SELECT page.*, attempts, preemptions, cpu_seconds, memory_requested, peak_memory,
  coalesce(cpu_seconds_requested, 0) AS cpu_seconds_requested,
  CASE WHEN instances = 1 THEN exit_code END AS exit_code,
  epoch_ms(submitted_at) AS submitted_ms, epoch_ms(started_at) AS started_ms, epoch_ms(ended_at) AS ended_ms
FROM page LEFT JOIN runs USING (job_id) ORDER BY ended_at DESC, job_id DESC
