# An instance that has no room on its node does not hold up the update of the others.
nodes: [{name: a, cpu: 4}, {name: b, cpu: 4}, {name: tiny, cpu: 1}]
steps:
  - submit: &ex {name: ex, type: service, everyNode: true, command: v1, resources: {cpu: 2}, update: {watch: 10s}}
  - update: {<<: *ex, command: v2}
  - wait: 5s
  - expect: {jobs: {ex: {update: rolling, starts: 3}}}
  - wait: 1m
  - expect: {jobs: {ex: {update: done, healthy: 2, waiting: 1, starts: 4}}}
