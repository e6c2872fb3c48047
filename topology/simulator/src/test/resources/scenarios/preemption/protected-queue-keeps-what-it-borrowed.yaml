# Only the queue's own setting protects borrowed room.
pool: {queues: [{name: a, guarantee: {cpu: 2}}, {name: b, preemptible: false}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: borrower, queue: b, instances: 2, command: work}
  - submit: {name: owner, queue: a, command: work}
  - wait: 10m
  - expect: {jobs: {borrower: {preemptions: 0}, owner: {reason: no-room}}}
