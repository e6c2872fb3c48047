# The minimum must fit under the max together.
pool: {queues: [{name: default, max: {cpu: 3}}]}
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: a, command: sleep 10}
  - submit: {name: g, instances: 3, gang: true, command: work}
  - expect: {jobs: {g: {starts: 0, reason: queue-max}}}
  - wait: 10s
  - expect: {jobs: {g: {running: 3}}}
