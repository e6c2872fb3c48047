# Of two pairs that would do, the one of lower priority goes.
nodes: [{name: n1, cpu: 10}]
steps:
  - submit: {name: p0, instances: 4, command: work}
  - submit: {name: p1, priority: 1, resources: {cpu: 3}, command: work}
  - submit: {name: p2, priority: 2, resources: {cpu: 3}, command: work}
  - submit: {name: urgent, priority: 9, resources: {cpu: 4}, command: work}
  - wait: 40s
  - expect: {jobs: {urgent: {running: 1}, p2: {preemptions: 0}, p1: {preemptions: 1}, p0: {preemptions: 1}}}
