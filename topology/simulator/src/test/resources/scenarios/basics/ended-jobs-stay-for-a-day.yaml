# After 24 h an ended job is forgotten.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, command: exit 0}
  - wait: 23h59m
  - expect: {jobs: {a: {state: succeeded}}}
  - wait: 1h
  - expect: {jobs: {a: null}}
