# Queues under their guarantees fill in proportion to them.
pool: {queues: [{name: a, guarantee: {cpu: 20}}, {name: b, guarantee: {cpu: 10}}]}
steps:
  - submit: {name: b, queue: b, instances: 20, command: work}
  - submit: {name: a, queue: a, instances: 20, command: work}
  - join: {name: n1, cpu: 9}
  - expect: {jobs: {a: {running: 6}, b: {running: 3}}}
