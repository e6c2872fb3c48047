# Eviction waits for preemptAfter, and then takes the youngest attempt of the lowest priority.
nodes: [{name: n1, cpu: 3}]
steps:
  - submit: {name: old, command: work}
  - wait: 10s
  - submit: {name: young, command: work}
  - wait: 10s
  - submit: {name: middle, priority: 1, command: work}
  - submit: {name: high, priority: 2, command: work}
  - wait: 29s
  - expect: {jobs: {high: {starts: 0}}}
  - wait: 1s
  - expect:
      jobs: {high: {running: 1}, young: {preemptions: 1}, old: {running: 1}, middle: {running: 1}}
