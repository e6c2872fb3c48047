-- $1 and $2 bound the window, as in report.sql. $3 is a pool, or null for all. $4 is the most rows of a pool.
SELECT victim.pool, evicting."user" AS by_user, evicting.queue AS by_queue, victim."user", victim.queue,
  count(*) AS attempts,
  sum(victim.cpu * epoch(coalesce(victim.ended_at, stopping_at) - placed_at) / 3600) AS cpu_hours,
  count(*) OVER (PARTITION BY victim.pool) AS places
FROM attempts AS victim
LEFT JOIN jobs AS evicting ON evicting.pool = victim.pool AND evicting.job_id = victim.evictor_job_id
WHERE stop_cause = 'preempted' AND ($3::VARCHAR IS NULL OR victim.pool = $3::VARCHAR)
  AND coalesce(stopping_at, victim.ended_at) >= epoch_ms($1::BIGINT)
  AND coalesce(stopping_at, victim.ended_at) < epoch_ms($2::BIGINT)
GROUP BY 1, 2, 3, 4, 5
QUALIFY row_number() OVER (
  PARTITION BY victim.pool ORDER BY count(*) DESC, by_user, by_queue, victim."user", victim.queue) <= $4::INTEGER
ORDER BY 1, attempts DESC, 2, 3, 4, 5
