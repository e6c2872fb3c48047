# A rollback stops nothing more while an instance is down.
nodes: [{name: n1, cpu: 3, stopDelay: 8s}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve v1}
  - update: {name: web, type: service, instances: 3, command: serve v2}
  - wait: 40s
  - expect: {jobs: {web: {running: 2, stopping: 1}}}
  - rollback: web
  - expect: {jobs: {web: {running: 2, stopping: 1}}}
