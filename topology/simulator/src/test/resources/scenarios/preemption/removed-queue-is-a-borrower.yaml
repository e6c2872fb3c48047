# A removed queue's jobs borrow their room, also if the queue once had children.
pool: {queues: [{name: a, queues: [{name: x}]}, {name: b, guarantee: {cpu: 1}}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - pool: {queues: [{name: a}, {name: b, guarantee: {cpu: 1}}]}
  - submit: {name: borrower, queue: a, instances: 2, command: work}
  - pool: {queues: [{name: b, guarantee: {cpu: 1}}]}
  - submit: {name: owner, queue: b, command: work}
  - wait: 31s
  - expect: {jobs: {owner: {running: 1}, borrower: {preemptions: 1}}}
