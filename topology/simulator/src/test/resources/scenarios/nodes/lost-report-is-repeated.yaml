# An exit is reported until the scheduler has seen it.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, command: sleep 2}
  - disturb: {node: n1, reports: lost, for: 12s}
  - wait: 11s
  - expect: {jobs: {a: {running: 1}}, nodes: {n1: {tasks: 0}}}
  - wait: 6s
  - expect: {jobs: {a: {state: succeeded, starts: 1}}}
