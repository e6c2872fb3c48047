# The node that it reserves first never empties.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: forever, command: work}
  - submit: {name: e0, command: sleep 10}
  - join: {name: n2, cpu: 2}
  - submit: {name: e, command: sleep 310}
  - submit: {name: e2, command: sleep 340}
  - submit: {name: wide, resources: {cpu: 2}, command: sleep 60}
  - wait: 301s
  - submit: {name: stream, instances: 1000, command: sleep 60}
  - wait: 2h
  - expect: {jobs: {wide: {state: succeeded}}}
