# The whole configuration is refused, its other changes too.
pool: {queues: [{name: a}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: one, queue: a, command: work}
  - pool: {queues: [{name: a, queues: [{name: x}]}, {name: b}]}
  - submit: {name: two, queue: b, command: work}
  - expect: {rejections: [{code: invalid}, {job: two, code: unknown-queue}]}
