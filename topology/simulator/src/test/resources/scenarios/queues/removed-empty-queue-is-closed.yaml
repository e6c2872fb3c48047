# A queue that was removed is closed, and not unknown, also with no job left.
pool: {queues: [{name: a}, {name: b}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - pool: {queues: [{name: a}]}
  - submit: {name: x, queue: b, command: work}
  - expect: {rejections: [{job: x, code: queue-closed}]}
