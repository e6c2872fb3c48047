# A queue gets its guarantee though its oversized job holds the reservation.
pool: {queues: [{name: a, guarantee: {cpu: 2}}, {name: b, guarantee: {cpu: 2}}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: borrower, queue: a, instances: 4, command: work}
  - submit: {name: big, queue: b, resources: {cpu: 3}, command: work}
  - wait: 6m
  - submit: {name: small, queue: b, command: work}
  - wait: 10m
  - expect: {jobs: {small: {running: 1}, borrower: {preemptions: 1}}}
