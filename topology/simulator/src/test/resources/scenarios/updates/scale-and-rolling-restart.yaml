# Scaling spares a canary, and a restart replaces one instance at a time with its own spec.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve v1}
  - {update: {name: web, type: service, instances: 3, command: serve v2}, only: [0]}
  - wait: 1m
  - scale: {job: web, instances: 2}
  - wait: 1m
  - expect: {jobs: {web: {commands: {0: serve v2, 1: serve v1}, stops: 2}}}
  - restart: {job: web}
  - expect: {jobs: {web: {stops: 3}}}
  - wait: 1m
  - expect: {jobs: {web: {update: done, commands: {0: serve v2, 1: serve v1}, stops: 4}}}
