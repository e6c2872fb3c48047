# The eviction comes when the victim has had its minRunTime.
pool: {queues: [{name: default, minRunTime: 5m}]}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: low, command: work}
  - submit: {name: high, priority: 1, command: work}
  - wait: 299s
  - expect: {jobs: {low: {preemptions: 0}}}
  - wait: 2s
  - expect: {jobs: {low: {preemptions: 1}, high: {running: 1}}}
