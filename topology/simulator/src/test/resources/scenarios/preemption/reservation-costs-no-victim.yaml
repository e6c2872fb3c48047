# An evictor frees its own room, and not that of the reservation's holder too.
pool: {queues: [{name: a}, {name: b}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: low, queue: a, instances: 4, command: work}
  - submit: {name: other, queue: b, resources: {cpu: 2}, command: work}
  - wait: 6m
  - submit: {name: urgent, queue: a, priority: 5, command: work}
  - wait: 1m
  - expect: {jobs: {urgent: {running: 1}, low: {preemptions: 1}}}
