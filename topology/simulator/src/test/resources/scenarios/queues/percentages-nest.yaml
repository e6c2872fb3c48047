# A max is a share of the parent's max, and a userMax of the queue's own.
pool: {queues: [{name: p, max: 50%, queues: [{name: q, max: 50%, userMax: 50%}]}]}
nodes: [{name: n1, cpu: 16}]
steps:
  - submit: {name: a, queue: p.q, user: ana, instances: 9, command: work}
  - expect: {jobs: {a: {running: 2, reason: user-limit}}}
  - submit: {name: b, queue: p.q, user: bo, instances: 2, command: work}
  - submit: {name: c, queue: p.q, user: cy, command: work}
  - expect: {jobs: {b: {running: 2}, c: {reason: queue-max}}}
