# No more run beside old attempts than the surge and the batch both allow. A restart surges too.
nodes: [{name: n, cpu: 16}]
steps:
  - submit: &web {name: web, type: service, instances: 5, command: v1, update: {batch: [1, 4], surge: 2, watch: 10s}}
  - update: {<<: *web, command: v2}
  - expect: {jobs: {web: {healthy: 5}}, nodes: {n: {tasks: 6}}}
  - wait: 10s
  - expect: {jobs: {web: {healthy: 5, stops: 1}}, nodes: {n: {tasks: 7}}}
  - wait: 20s
  - expect: {jobs: {web: {update: done, starts: 10}}, nodes: {n: {tasks: 5}}}
  - restart: {job: web, instances: [3]}
  - expect: {jobs: {web: {healthy: 5, stops: 5}}, nodes: {n: {tasks: 6}}}
  - wait: 10s
  - expect: {jobs: {web: {update: done, stops: 6}}, nodes: {n: {tasks: 5}}}
