# A user goes past their share while the other's work cannot start.
pool: {queues: [{name: default, guarantee: 100%, order: fifo, minUserPercent: 25}]}
nodes: [{name: n1, cpu: 8}, {name: g1, cpu: 1, gpu: 1}]
steps:
  - submit: {name: b, user: bo, type: service, instances: 2, resources: {gpu: 1}, command: serve}
  - submit: {name: a, user: ana, instances: 9, command: work}
  - expect: {jobs: {a: {running: 8}}, queues: {default: {activeUsers: [ana, bo]}}}
