# A reopened job starts at once and may fail as often as at first.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, retries: 1, command: "sleep 1; exit 1"}
  - wait: 3s
  - expect: {jobs: {a: {state: failed, starts: 2}}}
  - retry: a
  - expect: {jobs: {a: {running: 1}}}
  - wait: 1m
  - expect: {jobs: {a: {state: failed, starts: 4}}}
