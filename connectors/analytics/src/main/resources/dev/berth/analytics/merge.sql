-- Folds the staged events, which follow all stored ones, into the tables.
INSERT INTO events
SELECT pool, sequence, time, kind, job, job_id, node, attempt_id,
  (detail ->> 'instance')::INTEGER, nullif(detail ->> 'message', ''), detail
FROM staged;

INSERT INTO attempts BY NAME
SELECT pool, job_id, job, node, time AS placed_at,
  attempt_id, placed.instance, placed.version, placed."user", placed.queue,
  coalesce((placed.resources ->> 'cpu')::BIGINT, 0) / 1000 AS cpu,
  coalesce((placed.resources ->> 'memory')::BIGINT, 0) AS memory_bytes,
  coalesce((placed.resources ->> 'gpu')::BIGINT, 0) / 1000 AS gpu,
  placed.resources, epoch_ms(placed.waitingSinceMs) AS waiting_since
FROM (
  SELECT *, from_json(detail, '{"instance": "INTEGER", "version": "INTEGER",
    "user": "VARCHAR", "queue": "VARCHAR", "resources": "JSON", "waitingSinceMs": "BIGINT"}') AS placed
  FROM staged WHERE kind = 'attempt-placed');

-- The first start, stop and end of an attempt stand. One that ended before its agent could report it
-- running starts at its placement.
UPDATE attempts AS stored SET
  started_at = coalesce(stored.started_at, batch.started_at,
    CASE WHEN has_run(batch.ended ->> 'outcome', batch.ended ->> 'exitCode') THEN stored.placed_at END),
  stopping_at = coalesce(stored.stopping_at, batch.stopping_at),
  ended_at = batch.ended_at,
  outcome = batch.ended ->> 'outcome',
  stop_cause = coalesce(batch.ended ->> 'stopCause', stored.stop_cause, batch.cause),
  exit_code = (batch.ended ->> 'exitCode')::INTEGER,
  failure = (batch.ended ->> 'failure')::BOOLEAN,
  message = nullif(batch.ended ->> 'message', ''),
  cpu_seconds = (batch.ended ->> '$.usage.cpuSeconds')::DOUBLE,
  peak_memory_bytes = (batch.ended ->> '$.usage.peakMemory')::BIGINT,
  evictor = coalesce(stored.evictor, batch.evictor),
  evictor_job_id = coalesce(stored.evictor_job_id, batch.evictor_job_id)
FROM (
  SELECT pool, attempt_id,
    min(time) FILTER (kind = 'attempt-running') AS started_at,
    min(time) FILTER (kind = 'attempt-stopping') AS stopping_at,
    min(time) FILTER (kind = 'attempt-ended') AS ended_at,
    arg_min(detail ->> 'cause', sequence) FILTER (kind = 'attempt-stopping') AS cause,
    arg_min(CASE WHEN kind = 'attempt-stopping' THEN evictor_of(detail) END, sequence) AS evictor,
    arg_min(evictor_job_id, sequence) AS evictor_job_id,
    arg_min(detail, sequence) FILTER (kind = 'attempt-ended') AS ended
  FROM staged WHERE kind IN ('attempt-running', 'attempt-stopping', 'attempt-ended')
  GROUP BY ALL) AS batch
WHERE stored.pool = batch.pool AND stored.attempt_id = batch.attempt_id AND stored.ended_at IS NULL;

-- A job whose submission was dropped from the log still gets a row, from its other events.
INSERT INTO jobs BY NAME
SELECT pool, job_id, any_value(job) AS name, 'waiting' AS state
FROM staged ANTI JOIN jobs USING (pool, job_id)
WHERE job_id IS NOT NULL AND kind <> 'rejected'
GROUP BY pool, job_id;

-- Of the ends and retries of a job, the last decides whether it has ended.
UPDATE jobs AS stored SET
  "user" = coalesce(batch.spec ->> 'user', stored."user", batch.placed ->> 'user'),
  queue = coalesce(batch.spec ->> 'queue', stored.queue, batch.placed ->> 'queue'),
  type = coalesce(batch.spec ->> 'type', stored.type),
  labels = CASE WHEN batch.spec IS NULL THEN stored.labels ELSE nullif(batch.spec ->> 'labels', '{}') END,
  command = coalesce(command_of(batch.spec), stored.command),
  priority = coalesce((batch.spec ->> 'priority')::INTEGER, stored.priority),
  instances = coalesce(list_sum((batch.spec ->> '$.roles[*].instances')::INTEGER[]),
    (batch.spec ->> 'instances')::INTEGER, stored.instances),
  request_id = coalesce(stored.request_id, batch.submitted ->> 'requestId'),
  cron_job = coalesce(stored.cron_job, batch.submitted ->> 'cronJob'),
  submitted_at = coalesce(stored.submitted_at, batch.submitted_at),
  started_at = coalesce(stored.started_at, batch.started_at),
  endings = stored.endings + batch.endings,
  ended_at = CASE WHEN batch.turn IS NULL THEN stored.ended_at WHEN batch.turn.ended THEN batch.turn.time END,
  state = CASE WHEN batch.turn IS NULL THEN stored.state
    WHEN batch.turn.ended THEN batch.turn.detail ->> 'state' ELSE 'waiting' END,
  failed_ids = CASE WHEN batch.turn IS NULL THEN stored.failed_ids ELSE batch.turn.detail ->> 'failedIds' END,
  message = CASE WHEN batch.turn IS NULL THEN stored.message
    WHEN batch.turn.ended THEN nullif(batch.turn.detail ->> 'message', '') END
FROM (
  SELECT pool, job_id,
    arg_max(detail ->> 'spec', sequence) FILTER (kind IN ('job-submitted', 'job-changed')) AS spec,
    any_value(detail) FILTER (kind = 'job-submitted') AS submitted,
    any_value(detail) FILTER (kind = 'attempt-placed') AS placed,
    min(time) FILTER (kind = 'job-submitted') AS submitted_at,
    min(time) FILTER (kind = 'attempt-placed') AS started_at,
    count(*) FILTER (kind = 'job-ended') AS endings,
    arg_max({'ended': kind = 'job-ended', 'time': time, 'detail': detail}, sequence)
      FILTER (kind = 'job-ended' OR (kind = 'job-changed' AND (detail ->> 'change') = 'retried')) AS turn
  FROM staged WHERE kind IN ('job-submitted', 'job-changed', 'job-ended', 'attempt-placed')
  GROUP BY pool, job_id) AS batch
WHERE stored.pool = batch.pool AND stored.job_id = batch.job_id;

UPDATE jobs AS stored SET state = batch.state
FROM (
  SELECT pool, job_id, CASE WHEN count(attempt_id) > 0 THEN 'running' ELSE 'waiting' END AS state
  FROM (SELECT DISTINCT pool, job_id FROM staged)
  LEFT JOIN (FROM attempts WHERE ended_at IS NULL) USING (pool, job_id)
  GROUP BY pool, job_id) AS batch
WHERE stored.pool = batch.pool AND stored.job_id = batch.job_id AND stored.ended_at IS NULL;
