# A hold is no lack of progress.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update: {name: web, type: service, instances: 2, command: serve v2, update: {deadline: 5m}}
  - wait: 5s
  - hold: web
  - wait: 10m
  - release: web
  - wait: 5m
  - expect: {jobs: {web: {update: done}}}
