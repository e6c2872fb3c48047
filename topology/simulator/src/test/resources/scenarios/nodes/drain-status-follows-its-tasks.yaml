# The status of a draining node changes as its task stops, and as its deadline passes.
check: true
nodes: [{name: n1, cpu: 1, stopDelay: 90s}]
steps:
  - submit: {name: a, timeLimit: 30s, command: work}
  - drain: {node: n1, deadline: 3m}
  - wait: 35s
  - expect: {jobs: {a: {stopping: 1}}, nodes: {n1: {state: draining}}}
  - wait: 3m
  - expect: {nodes: {n1: {state: drained}}}
