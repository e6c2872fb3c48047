# The canary goes back to the canary's version, and the other to the first.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - {update: {name: web, type: service, instances: 2, command: serve v2}, only: [0]}
  - wait: 1m
  - update: {name: web, type: service, instances: 3, command: serve v3}
  - wait: 5m
  - expect: {jobs: {web: {update: done, running: 3}}}
  - rollback: web
  - wait: 5m
  - expect: {jobs: {web: {update: rolled-back, commands: {0: serve v2, 1: serve v1}}}}
