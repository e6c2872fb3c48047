# It takes as few victims as it can.
nodes: [{name: n, count: 2, cpu: 4}]
steps:
  - submit: {name: large, resources: {cpu: 4}, command: work}
  - wait: 10s
  - submit: {name: small, instances: 4, command: work}
  - submit: {name: high, priority: 1, resources: {cpu: 4}, command: work}
  - wait: 31s
  - expect: {jobs: {high: {running: 1}, large: {preemptions: 1}, small: {preemptions: 0}}}
