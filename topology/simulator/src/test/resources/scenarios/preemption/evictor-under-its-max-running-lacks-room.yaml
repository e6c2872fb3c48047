# Room kept for an instance is not a running instance.
nodes: [{name: n1, cpu: 1, stopDelay: 10s}]
steps:
  - submit: {name: low, command: work}
  - submit: {name: high, priority: 1, instances: 2, maxRunning: 1, command: work}
  - wait: 35s
  - expect: {jobs: {low: {stopping: 1}, high: {running: 0, reason: no-room}}}
  - wait: 5s
  - expect: {jobs: {high: {running: 1, reason: job-limit}}}
