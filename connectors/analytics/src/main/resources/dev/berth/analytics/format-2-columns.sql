-- What format 2 adds to jobs and attempts, filled in from the events. 0.1 had no labels and measured nothing.
ALTER TABLE jobs ADD COLUMN labels VARCHAR;
ALTER TABLE jobs ADD COLUMN command VARCHAR;
ALTER TABLE attempts ADD COLUMN cpu_seconds DOUBLE;
ALTER TABLE attempts ADD COLUMN peak_memory_bytes BIGINT;
ALTER TABLE attempts ADD COLUMN evictor VARCHAR;
ALTER TABLE attempts ADD COLUMN evictor_job_id BIGINT;

UPDATE jobs AS stored SET command = latest.command
FROM (
  SELECT pool, job_id, arg_max(command_of(detail ->> 'spec'), sequence) AS command FROM events
  WHERE kind IN ('job-submitted', 'job-changed') GROUP BY ALL) AS latest
WHERE stored.pool = latest.pool AND stored.job_id = latest.job_id;

UPDATE attempts AS stored SET evictor = stop.evictor
FROM (
  SELECT pool, attempt_id, arg_min(evictor_of(detail), sequence) AS evictor FROM events
  WHERE kind = 'attempt-stopping' GROUP BY ALL) AS stop
WHERE stored.pool = stop.pool AND stored.attempt_id = stop.attempt_id;
