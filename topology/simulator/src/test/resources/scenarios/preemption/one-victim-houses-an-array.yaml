# One large victim is enough for all the instances.
pool: {queues: [{name: a}, {name: b, guarantee: {cpu: 4}}]}
nodes: [{name: n1, cpu: 6}]
steps:
  - submit: {name: big, queue: a, resources: {cpu: 4}, command: work}
  - submit: {name: small, queue: a, instances: 2, command: work}
  - submit: {name: x, queue: b, instances: 4, command: work}
  - wait: 31s
  - expect: {jobs: {x: {running: 4}, small: {preemptions: 0}}}
