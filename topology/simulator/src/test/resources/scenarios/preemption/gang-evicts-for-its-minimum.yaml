# A gang takes room on several nodes in one plan.
nodes: [{name: n, count: 3, cpu: 1}]
steps:
  - submit: {name: low, instances: 3, command: work}
  - submit: {name: g, priority: 1, instances: 2, gang: true, command: work}
  - wait: 10m
  - expect: {jobs: {g: {running: 2, starts: 2}, low: {running: 1, preemptions: 2}}}
