# The update is done, though the job ends with it.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, instances: 3, command: sleep 5}
  - hold: a
  - wait: 10s
  - update: {name: a, instances: 1, command: sleep 5}
  - wait: 1m
  - expect: {jobs: {a: {state: succeeded, update: done}}}
