-- An evictor that is known only by name is the job that had the name at the time.
UPDATE attempts AS stored SET evictor_job_id = found.job_id
FROM (
  SELECT victim.pool, attempt_id, max(jobs.job_id) AS job_id
  FROM attempts AS victim JOIN jobs ON jobs.pool = victim.pool AND jobs.name = victim.evictor
  WHERE evictor IS NOT NULL AND evictor_job_id IS NULL
    AND stopping_at BETWEEN coalesce(submitted_at, stopping_at) AND coalesce(jobs.ended_at, stopping_at)
  GROUP BY ALL) AS found
WHERE stored.pool = found.pool AND stored.attempt_id = found.attempt_id;
