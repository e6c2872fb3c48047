# Room kept for a move is given up once the queue's max no longer allows it.
pool: {nodeTimeout: 20s, unsatisfiableGrace: 1m, preemptAfter: never, reserveAfter: 0s, placement: pack, queues: [{name: a, guarantee: {cpu: 1}, queues: [{name: x, guarantee: {cpu: 1}, weight: 0.5, order: fifo, userMax: {cpu: 2}, maxJobs: 2}]}, {name: c, max: {cpu: 3}, preemptible: false, order: short}]}
steps:
  - join: {name: n3, cpu: 6, memory: 4Gi, labels: {rack: r1}, stopDelay: 8s}
  - join: {name: n4, cpu: 1, memory: 4Gi, labels: {rack: r0}, stopDelay: 1s}
  - submit: {name: j1, user: cy, queue: c, instances: 3, resources: {cpu: 1}, type: service, command: serve v2, update: {batch: [1,3], watch: 5s}, maxUnavailable: 2}
  - drain: {node: n4, deadline: 1m}
  - pool: {nodeTimeout: 20s, unsatisfiableGrace: 20s, preemptAfter: 0s, reserveAfter: 5m, placement: pack, queues: [{name: a, guarantee: {cpu: 8}, order: fifo, minUserPercent: 0, minRunTime: 1m}, {name: b, guarantee: {cpu: 2}, order: short}, {name: c, guarantee: {cpu: 1}, max: {cpu: 2}}]}
  - wait: 7s
  - expect: {jobs: {j1: {reason: queue-max}}}
