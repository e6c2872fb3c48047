# A gang of whole nodes evicts thousands of small tasks in one plan.
nodes: [{name: n, count: 100, cpu: 32}]
steps:
  - submit: {name: low, instances: 3200, command: work}
  - submit: {name: g, priority: 5, instances: 64, gang: true, resources: {cpu: 32}, command: work}
  - wait: 31s
  - expect: {jobs: {g: {running: 64}}}
