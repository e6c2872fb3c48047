# Victims are counted for each member housed.
nodes: [{name: n, count: 3, cpu: 2}]
steps:
  - submit: {name: big, resources: {cpu: 2}, command: work}
  - submit: {name: low, instances: 4, command: work}
  - submit: {name: g, priority: 5, gang: true, instances: 2, command: work}
  - wait: 1m
  - expect: {jobs: {g: {running: 2}, big: {preemptions: 1}, low: {preemptions: 0}}}
