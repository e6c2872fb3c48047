# A guarantee takes back room from a service too, once the batch work is gone.
pool: {queues: [{name: a, guarantee: {cpu: 2}}, {name: b}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: batch, queue: b, command: work}
  - wait: 5s
  - submit: {name: web, queue: b, type: service, command: serve}
  - submit: {name: one, queue: a, command: work}
  - wait: 31s
  - expect: {jobs: {one: {running: 1}, batch: {preemptions: 1}, web: {preemptions: 0}}}
  - submit: {name: two, queue: a, command: work}
  - wait: 31s
  - expect: {jobs: {two: {running: 1}, web: {preemptions: 1}}}
