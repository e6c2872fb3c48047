-- $1 and $2 bound the window, in milliseconds; the end is not in it. $3 is a pool, or null for all.
-- $4 is the span of an era. $5 points to the resource to rank by, and $6 is its unit. $7 points to the
-- label to group by, or is null. $8 is how many jobs to list, and $9 the most rows of any other level.
WITH
span AS (SELECT epoch_ms($1::BIGINT) AS since, epoch_ms($2::BIGINT) AS until),

-- If the log dropped an attempt's end, the end of its job is the latest that it can have been.
lives AS (
  SELECT attempts.*, since, until,
    coalesce(attempts.ended_at, CASE WHEN jobs.ended_at >= placed_at AND EXISTS (
      FROM gaps WHERE gaps.pool = attempts.pool AND resumed_at >= placed_at
    ) THEN jobs.ended_at END, until) AS freed_at
  FROM attempts LEFT JOIN jobs USING (pool, job_id), span
  WHERE $3::VARCHAR IS NULL OR pool = $3::VARCHAR),

runs AS (
  SELECT pool, queue, "user", job_id, evictor_job_id, cpu, memory_bytes / 2 ** 30 AS memory, gpu,
    epoch(least(freed_at, until) - greatest(placed_at, since)) / 3600 AS hours,
    CASE WHEN placed_at >= since THEN epoch(placed_at - waiting_since) END AS wait,
    (resources ->> $5::VARCHAR)::BIGINT / $6::DOUBLE AS ranked,
    -- Only an attempt's total is known, so the window gets its part by time.
    cpu_seconds / 3600 * coalesce(hours / nullif(epoch(freed_at - placed_at) / 3600, 0), 1) AS cpu_used,
    peak_memory_bytes / 2 ** 30 AS peak_memory,
    failure AND ended_at < until AS failed,
    stop_cause = 'preempted' AND coalesce(stopping_at, ended_at) >= since
      AND coalesce(stopping_at, ended_at) < until AS preempted
  FROM lives WHERE placed_at < until AND freed_at >= since),

-- A job that only waited has no attempt, and counts all the same. An evictor has a row for each victim.
activity AS (
  FROM runs
  UNION ALL BY NAME
  SELECT pool, queue, "user", job_id FROM jobs, span
  WHERE submitted_at < until AND coalesce(ended_at, until) >= since
    AND ($3::VARCHAR IS NULL OR pool = $3::VARCHAR)
  UNION ALL BY NAME
  SELECT jobs.pool, jobs.queue, jobs."user", jobs.job_id, true AS evicting
  FROM runs JOIN jobs ON jobs.pool = runs.pool AND jobs.job_id = runs.evictor_job_id WHERE preempted),

listed AS (
  SELECT pool, job_id, job_id AS listed_id FROM runs WHERE $8::INTEGER > 0 GROUP BY pool, job_id
  QUALIFY row_number() OVER (
    PARTITION BY pool ORDER BY coalesce(sum(hours * ranked), 0) DESC, sum(hours * cpu) DESC, job_id) <= $8::INTEGER),

labelled AS (
  SELECT pool, job_id, labels ->> $7::VARCHAR AS label FROM jobs
  WHERE $7::VARCHAR IS NOT NULL AND labels IS NOT NULL),

-- Where the scheduler went back; see Era.java. It then forgot the nodes that had joined since.
eras AS (
  SELECT pool, min(sequence) AS first_sequence, min(time) AS began_at FROM events
  WHERE sequence >= $4::BIGINT GROUP BY pool, sequence // $4::BIGINT),

node_events AS (
  SELECT pool, node, sequence, time, detail,
    lead(time) OVER history AS next_at, min(sequence % $4::BIGINT) OVER history AS joined
  FROM events WHERE kind = 'node-changed'
  WINDOW history AS (PARTITION BY pool, node ORDER BY sequence)),

node_periods AS (
  SELECT pool, node, detail,
    greatest(0, epoch(least(next_at, until, (
      SELECT min(began_at) FROM eras WHERE eras.pool = node_events.pool
        AND first_sequence > sequence AND first_sequence % $4::BIGINT <= joined
    )) - greatest(time, since))) / 3600 AS hours
  FROM node_events, span),

-- Unknown for a pool in which something ran on a node whose registration the log has dropped.
capacity AS (
  SELECT pool,
    sum(hours * (detail ->> '$.capacity.cpu')::BIGINT / 1000) AS cpu,
    sum(hours * (detail ->> '$.capacity.memory')::BIGINT / 2 ** 30) AS memory,
    sum(hours * (detail ->> '$.capacity.gpu')::BIGINT / 1000) AS gpu
  FROM node_periods
  -- Format 1 has codes in upper case.
  WHERE lower(detail ->> 'state') <> 'lost' AND pool NOT IN (
    SELECT pool FROM lives
    LEFT JOIN (
      SELECT pool, node, min(time) AS known_at FROM events WHERE kind = 'node-changed' GROUP BY ALL
    ) USING (pool, node)
    WHERE placed_at < until AND freed_at >= since
      AND (known_at IS NULL OR known_at > greatest(placed_at, since)))
  GROUP BY pool),

totals AS (
  SELECT pool,
    CASE WHEN grouping(queue) = 0 THEN 'queue' WHEN grouping("user") = 0 THEN 'user'
      WHEN grouping(label) = 0 THEN 'label' WHEN grouping(listed_id) = 0 THEN 'job' ELSE 'pool' END AS level,
    CASE WHEN grouping(label) = 0 THEN label ELSE coalesce(queue, "user", pool) END AS name,
    listed_id,
    count(DISTINCT job_id) AS jobs,
    count(wait) AS starts,
    count(*) FILTER (failed) AS failures,
    count(*) FILTER (preempted) AS preemptions,
    count(evicting) AS evictions_caused,
    avg(wait) AS wait_mean,
    median(wait) AS wait_p50,
    quantile_cont(wait, 0.95) AS wait_p95,
    max(wait) AS wait_max,
    coalesce(sum(hours * cpu), 0) AS cpu_hours,
    coalesce(sum(hours * memory), 0) AS memory_hours,
    coalesce(sum(hours * gpu), 0) AS gpu_hours,
    coalesce(sum(hours * ranked), 0) AS rank_hours,
    sum(cpu_used) AS cpu_used_hours,
    100 * sum(cpu_used) / nullif(sum(hours * cpu) FILTER (cpu_used IS NOT NULL), 0) AS cpu_used_percent,
    max(peak_memory) AS memory_peak,
    100 * sum(hours * peak_memory) FILTER (memory > 0)
      / nullif(sum(hours * memory) FILTER (peak_memory IS NOT NULL), 0) AS memory_peak_percent
  FROM activity LEFT JOIN labelled USING (pool, job_id) LEFT JOIN listed USING (pool, job_id)
  GROUP BY GROUPING SETS ((pool), (pool, queue), (pool, "user"), (pool, label), (pool, listed_id)))

SELECT totals.* REPLACE (coalesce(job.name, totals.name) AS name), left(job.command, 1000) AS command,
  100 * cpu_hours / nullif(max(cpu_hours) OVER whole, 0) AS cpu_share,
  100 * rank_hours / nullif(max(rank_hours) OVER whole, 0) AS rank_share,
  100 * cpu_hours / nullif(capacity.cpu, 0) AS cpu_utilisation,
  100 * memory_hours / nullif(capacity.memory, 0) AS memory_utilisation,
  100 * gpu_hours / nullif(capacity.gpu, 0) AS gpu_utilisation,
  count(*) OVER (PARTITION BY totals.pool, level) AS places,
  row_number() OVER (PARTITION BY totals.pool, level
    ORDER BY rank_hours DESC, cpu_hours DESC, gpu_hours DESC, totals.name, listed_id) AS place
FROM totals LEFT JOIN capacity USING (pool)
LEFT JOIN jobs AS job ON job.pool = totals.pool AND job.job_id = listed_id
WHERE CASE level WHEN 'job' THEN listed_id IS NOT NULL WHEN 'label' THEN $7::VARCHAR IS NOT NULL ELSE true END
WINDOW whole AS (PARTITION BY totals.pool)
QUALIFY place <= $9::INTEGER
ORDER BY totals.pool, list_position(['pool', 'queue', 'user', 'label', 'job'], level), place
