# Priority goes first, and in a fifo queue the older job then takes all it can.
pool: {preemptAfter: never, queues: [{name: default, order: fifo}]}
steps:
  - submit: {name: old, user: ana, instances: 4, command: work}
  - submit: {name: new, user: bo, instances: 4, command: work}
  - submit: {name: urgent, user: cy, priority: 1, instances: 2, command: work}
  - join: {name: n1, cpu: 5}
  - expect: {jobs: {urgent: {running: 2}, old: {running: 3}, new: {running: 0}}}
