# An update changes all that it accepts.
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: web, type: service, instances: 3, command: v1}
  - update: {name: web, type: service, instances: 3, maxRunning: 1, command: v1}
  - wait: 10m
  - expect: {jobs: {web: {running: 1}}}
