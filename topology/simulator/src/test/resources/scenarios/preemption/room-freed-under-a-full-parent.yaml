# A job that has long waited under a full parent starts when a kill frees the room.
pool:
  preemptAfter: 10s
  queues: [{name: a, max: {cpu: 2}, queues: [{name: x, guarantee: {cpu: 1}}]}, {name: b}]
nodes: [{name: n1, cpu: 6}, {name: n2, cpu: 4}]
steps:
  - submit: {name: other, queue: b, command: work}
  - submit: {name: first, queue: a.x, instances: 2, command: work}
  - submit: {name: second, queue: a.x, command: work}
  - wait: 20s
  - kill: {job: first}
  - expect: {jobs: {second: {running: 1}, other: {preemptions: 0}}}
