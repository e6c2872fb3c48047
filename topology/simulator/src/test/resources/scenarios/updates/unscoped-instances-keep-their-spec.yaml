# An instance outside the scope restarts with its old spec.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - {update: {name: web, type: service, instances: 2, command: serve v2}, only: [0]}
  - wait: 1m
  - exit: {job: web, code: 1}
  - wait: 5s
  - expect: {jobs: {web: {commands: {0: serve v2, 1: serve v1}, starts: 5}}}
