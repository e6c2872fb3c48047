# While the update has an instance down, the drain moves no other.
nodes: [{name: n1, cpu: 1, stopDelay: 8s}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - join: {name: n2, cpu: 1, stopDelay: 8s}
  - join: {name: n3, cpu: 1}
  - {update: {name: web, type: service, instances: 2, command: serve v2}, only: [0]}
  - drain: n2
  - wait: 7s
  - expect: {jobs: {web: {nodes: {1: n2}, stopping: 1}}}
  - wait: 1m
  - expect: {jobs: {web: {commands: {0: serve v2, 1: serve v1}}}, nodes: {n2: {state: drained}}}
