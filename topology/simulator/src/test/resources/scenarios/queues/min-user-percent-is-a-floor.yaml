# With three users and a floor of a half, the first two get a half each.
pool: {queues: [{name: default, guarantee: 100%, order: fifo, minUserPercent: 50}]}
steps:
  - submit: {name: a, user: ana, instances: 20, command: work}
  - submit: {name: b, user: bo, instances: 20, command: work}
  - submit: {name: c, user: cy, instances: 20, command: work}
  - join: {name: n1, cpu: 12}
  - expect: {jobs: {a: {running: 6}, b: {running: 6}, c: {running: 0}}}
