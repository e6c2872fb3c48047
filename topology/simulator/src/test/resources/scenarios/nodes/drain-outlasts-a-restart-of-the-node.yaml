# Neither being lost nor a new data directory ends a drain.
nodes: [{name: n1, cpu: 1}]
steps:
  - drain: n1
  - silence: n1
  - wait: 1m
  - return: n1
  - expect: {nodes: {n1: {state: drained}}}
  - wipe: n1
  - wait: 2m
  - submit: {name: a, command: work}
  - expect: {jobs: {a: {starts: 0}}, nodes: {n1: {state: drained}}}
