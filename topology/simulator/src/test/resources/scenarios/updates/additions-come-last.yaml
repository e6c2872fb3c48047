# New instances start together, once the changes are through.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update: {name: web, type: service, instances: 5, command: serve v2}
  - wait: 59s
  - expect: {jobs: {web: {commands: {0: serve v2, 1: serve v2}}}}
  - wait: 1s
  - expect: {jobs: {web: {running: 5, stops: 2}}}
