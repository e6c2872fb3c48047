# The instance that is down already goes back first.
nodes: [{name: n1, cpu: 3, stopDelay: 8s}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve v1}
  - update: {name: web, type: service, instances: 3, command: serve v2}
  - wait: 90s
  - unhealthy: {job: web, instances: [2]}
  - expect: {jobs: {web: {update: rolling-back, healthy: 2}}}
