# Repeats of an old attempt's failure arrive while its successor runs.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, retries: 1, command: work}
  - disturb: {node: n1, reports: repeated, for: 10s, by: 12s}
  - exit: {job: a, code: 1}
  - wait: 1m
  - expect: {jobs: {a: {running: 1, starts: 2, failures: 1}}, nodes: {n1: {tasks: 1}}}
