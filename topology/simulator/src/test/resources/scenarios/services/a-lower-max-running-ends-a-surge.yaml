# An instance above a lowered maxRunning loses both its attempts, once, and the update ends.
nodes: [{name: a, cpu: 8}]
steps:
  - submit: &web {name: web, type: service, instances: 2, command: v1, update: {surge: 2, batch: 2, watch: 10s}}
  - update: {<<: *web, command: v2}
  - set: {job: web, maxRunning: 1}
  - wait: 1m
  - expect: {jobs: {web: {update: done, healthy: 1, starts: 4}}, nodes: {a: {tasks: 1}}}
