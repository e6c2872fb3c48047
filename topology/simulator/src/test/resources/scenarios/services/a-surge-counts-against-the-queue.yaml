pool: {queues: [{name: default, max: {cpu: 2}}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: &web {name: web, type: service, instances: 2, command: v1, update: {surge: 1, watch: 1s}}
  - update: {<<: *web, command: v2}
  - expect: {jobs: {web: {update: rolling, reason: queue-max, stops: 0}}}
  - pool: {queues: [{name: default, max: {cpu: 3}}]}
  - expect: {queues: {default: {used: {cpu: 3}}}}
  - wait: 2s
  - expect: {jobs: {web: {update: done}}}
