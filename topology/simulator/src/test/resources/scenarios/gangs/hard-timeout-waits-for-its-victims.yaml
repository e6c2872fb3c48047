# A gang that has evicted is not rejected while its victims stop.
nodes: [{name: n1, cpu: 2, stopDelay: 8s}]
steps:
  - submit: {name: low, instances: 2, command: work}
  - submit: {name: g, priority: 5, instances: 2, gang: {timeout: 35s, style: hard}, command: work}
  - wait: 1m
  - expect: {jobs: {low: {preemptions: 2}, g: {running: 2}}}
