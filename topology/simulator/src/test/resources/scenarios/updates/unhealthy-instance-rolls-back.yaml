# Turning unhealthy during the watch is a failure.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, health: {command: check}, command: serve v1}
  - update: {name: web, type: service, instances: 2, health: {command: check}, command: serve v2}
  - wait: 10s
  - unhealthy: {job: web, instances: [0]}
  - wait: 1m
  - expect: {jobs: {web: {update: rolled-back, commands: {0: serve v1, 1: serve v1}, stops: 2}}}
