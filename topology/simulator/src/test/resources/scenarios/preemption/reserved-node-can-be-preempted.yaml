# Priority still counts on a node that is reserved whole.
pool: {queues: [{name: a}, {name: b}]}
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: low, queue: a, instances: 4, command: work}
  - submit: {name: other, queue: b, resources: {cpu: 4}, command: work}
  - wait: 6m
  - submit: {name: urgent, queue: a, priority: 5, command: work}
  - wait: 1h
  - expect: {jobs: {urgent: {running: 1}, low: {preemptions: 1}}}
