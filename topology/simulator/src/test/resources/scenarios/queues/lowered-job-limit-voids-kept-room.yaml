# An evictor with nothing running does not pass a job limit that was lowered meanwhile.
check: true
pool: {nodeTimeout: 1m, unsatisfiableGrace: 1m, preemptAfter: 0s, reserveAfter: 20s, placement: pack, queues: [{name: a, guarantee: {cpu: 6}, preemptible: false, queues: [{name: x, guarantee: {cpu: 4}, order: fifo, ageLimit: 1m, minRunTime: 1m}, {name: y, max: {cpu: 5}, weight: 0.5, order: short, ageLimit: 1m, userMax: {cpu: 3}}]}, {name: b, guarantee: {cpu: 1}, order: short}, {name: c, guarantee: {cpu: 2}, order: short}]}
steps:
  - join: {name: n1, cpu: 4, memory: 16Gi, labels: {rack: r1}}
  - join: {name: n2, cpu: 1, memory: 4Gi, resources: {licence: 1}, labels: {rack: r0}}
  - join: {name: n3, cpu: 4, memory: 8Gi, gpu: 2, labels: {rack: r1}}
  - join: {name: n4, cpu: 6, memory: 16Gi, gpu: 4, labels: {rack: r0}, stopDelay: 8s}
  - submit: {name: j0, user: cy, queue: a.y, instances: 4, resources: {cpu: 1}, onUnsatisfiable: reject, command: work, retries: 2, gang: {min: 3}}
  - submit: {name: j2, user: bo, queue: a.y, instances: 1, resources: {cpu: 3, memory: 3Gi}, constraints: [rack != r0], command: work}
  - pool: {nodeTimeout: 30s, unsatisfiableGrace: 20s, preemptAfter: 30s, reserveAfter: 5m, placement: pack, queues: [{name: a, guarantee: {cpu: 3}, queues: [{name: x, guarantee: {cpu: 2}, order: short}, {name: y, order: short}]}, {name: b, guarantee: {cpu: 9}, max: {cpu: 12}, order: short}, {name: c, max: {cpu: 8}, order: fifo, userMax: {cpu: 2}}]}
  - submit: {name: j3, user: ana, queue: a.y, instances: 2, resources: {cpu: 500m}, onUnsatisfiable: reject, command: sleep 150, retries: 1, gang: true}
  - silence: n2
  - submit: {name: j6, user: bo, queue: b, instances: 2, resources: {cpu: 1}, onUnsatisfiable: wait, command: sleep 10, timeLimit: 30s}
  - submit: {name: j7, user: ana, queue: c, instances: 7, resources: {cpu: 1}, command: work}
  - submit: {name: j8, user: bo, queue: c, instances: 7, resources: {cpu: 500m}, priority: 5, onDisconnect: stop, type: service, command: serve v2, update: {batch: [1,3], watch: 30s}}
  - submit: {name: j10, user: bo, queue: a.y, instances: 3, resources: {cpu: 1, memory: 3Gi}, onUnsatisfiable: reject, command: sleep 25}
  - drain: {node: n3, deadline: 0s}
  - pool: {nodeTimeout: 30s, unsatisfiableGrace: 20s, preemptAfter: 30s, reserveAfter: 20s, placement: spread, queues: [{name: a, guarantee: {cpu: 6}, queues: [{name: x, guarantee: {cpu: 5}, weight: 2, order: short}, {name: y, preemptible: false, order: fifo, ageLimit: 1m, maxRunningJobs: 1}]}, {name: b, guarantee: {cpu: 2}, weight: 2, userMax: {cpu: 3}}]}
  - wait: 3m
