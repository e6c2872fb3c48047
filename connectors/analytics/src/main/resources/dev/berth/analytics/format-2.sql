-- After format-2-columns.sql, turns format 1, which tables.sql makes, into format 2. The documented
-- tables lose no column.
ALTER TABLE export_info ADD COLUMN topic VARCHAR;

-- The last record read, by which the next export knows whether it has the same log before it.
ALTER TABLE export_offsets ADD COLUMN last_offset BIGINT;
ALTER TABLE export_offsets ADD COLUMN last_timestamp_ms BIGINT;

-- See Era.java. A pool's first era has no row.
CREATE TABLE export_eras (
  pool VARCHAR, era INTEGER, parent INTEGER, first_sequence BIGINT, kept_job_id BIGINT,
  taken_job_id BIGINT, kept_attempt_id BIGINT, taken_attempt_id BIGINT);

UPDATE attempts SET started_at = placed_at WHERE started_at IS NULL AND has_run(outcome, exit_code);

UPDATE export_info SET format = 2;
