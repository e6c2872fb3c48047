# The victim comes from under the full parent, though the pool has room and other borrowers.
pool:
  queues:
    - {name: p, max: {cpu: 2}, guarantee: {cpu: 2}, queues: [{name: a, guarantee: {cpu: 1}}, {name: b}]}
    - {name: other}
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: sibling, queue: p.b, instances: 2, command: work}
  - submit: {name: stranger, queue: other, instances: 2, command: work}
  - submit: {name: owner, queue: p.a, command: work}
  - wait: 2m
  - expect: {jobs: {owner: {running: 1}, sibling: {preemptions: 1}, stranger: {preemptions: 0}}}
