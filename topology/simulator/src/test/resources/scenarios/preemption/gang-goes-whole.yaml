# Evicting one member of a gang at its minimum stops them all, at no cost in retries.
nodes: [{name: n1, cpu: 3}]
steps:
  - submit: {name: g, instances: 3, gang: true, command: work}
  - submit: {name: high, priority: 1, command: sleep 60}
  - wait: 31s
  - expect: {jobs: {g: {running: 0, waiting: 3, failures: 0}, high: {running: 1}}}
  - wait: 1m
  - expect: {jobs: {g: {running: 3, starts: 6}}}
