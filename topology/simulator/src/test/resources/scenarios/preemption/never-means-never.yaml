# With preemption off a higher priority only waits.
pool: {preemptAfter: never}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: low, command: work}
  - submit: {name: high, priority: 9, command: work}
  - wait: 1h
  - expect: {jobs: {low: {preemptions: 0}, high: {reason: no-room}}}
