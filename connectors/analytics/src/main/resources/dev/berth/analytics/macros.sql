CREATE TEMP MACRO has_run(outcome, exit_code) AS
  outcome IN ('exited', 'out-of-memory', 'unhealthy')
  OR (exit_code IS NOT NULL AND outcome <> 'start-failed');

-- As Specs.commandLine, for the JSON in which an export has its tasks.
CREATE TEMP MACRO command_line(task) AS coalesce(
  'handler ' || (task ->> 'handler'),
  task ->> 'command',
  nullif(array_to_string([
    CASE WHEN regexp_full_match(word, '[\pL\p{Nd}_@%+=:,./-]+') THEN word
      ELSE '''' || replace(word, '''', '''\''''') || '''' END
    FOR word IN task ->> '$.argv[*]'], ' '), ''),
  'image ' || (task ->> 'image'));

CREATE TEMP MACRO command_of(spec) AS command_line(coalesce(spec -> '$.roles[0].task', spec -> 'task'));

-- The events of 0.1 name an evictor only in their message.
CREATE TEMP MACRO evictor_of(stopping) AS CASE WHEN lower(stopping ->> 'cause') = 'preempted' THEN coalesce(
  stopping ->> 'evictor', nullif(regexp_extract(stopping ->> 'message', '^evicted for (\S+)$', 1), '')) END;
