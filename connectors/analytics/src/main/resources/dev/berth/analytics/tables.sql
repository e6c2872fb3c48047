-- Format 1, which format-2.sql adds to. Times are UTC. docs/analytics.md describes the first four tables.
CREATE TABLE events (
  pool VARCHAR, sequence BIGINT, time TIMESTAMP, kind VARCHAR, job VARCHAR, job_id BIGINT,
  node VARCHAR, attempt_id BIGINT, instance INTEGER, message VARCHAR, detail VARCHAR);

CREATE TABLE jobs (
  pool VARCHAR, job_id BIGINT, name VARCHAR, "user" VARCHAR, queue VARCHAR, type VARCHAR,
  priority INTEGER, instances INTEGER, request_id VARCHAR, cron_job VARCHAR, state VARCHAR,
  submitted_at TIMESTAMP, started_at TIMESTAMP, ended_at TIMESTAMP, endings INTEGER DEFAULT 0,
  failed_ids VARCHAR, message VARCHAR);

CREATE TABLE attempts (
  pool VARCHAR, attempt_id BIGINT, job_id BIGINT, job VARCHAR, instance INTEGER, version INTEGER,
  "user" VARCHAR, queue VARCHAR, node VARCHAR, cpu DOUBLE, memory_bytes BIGINT, gpu DOUBLE,
  resources VARCHAR, waiting_since TIMESTAMP, placed_at TIMESTAMP, started_at TIMESTAMP,
  stopping_at TIMESTAMP, ended_at TIMESTAMP, outcome VARCHAR, stop_cause VARCHAR,
  exit_code INTEGER, failure BOOLEAN, message VARCHAR);

CREATE TABLE gaps (pool VARCHAR, first_sequence BIGINT, last_sequence BIGINT, resumed_at TIMESTAMP);

-- Where the next export goes on from.
CREATE TABLE export_offsets (partition INTEGER, next_offset BIGINT);
CREATE TABLE export_info (format INTEGER, topic_id VARCHAR, caught_up_at TIMESTAMP);
