# While a rejected step's last run goes on, it and its follower are refused. Then the file brings both back.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: &tick {name: tick, cron: "0 2 * * *", command: exit 0}
  - submit: &step {name: step, after: tick, command: sleep 7200}
  - submit: &last {name: last, after: step, command: exit 0}
  - wait: 121m
  - cancel: tick
  - apply: *tick
  - apply: *step
  - apply: *last
  - expect: {rejections: [{job: step, code: dependency-failed}, {job: step, code: job-ended}, {job: last, code: invalid}]}
  - wait: 3h
  - apply: *step
  - apply: *last
  - wait: 1d
  - expect: {jobs: {last: {state: waiting, runs: 1}}}
