# The node has room for seven, but the queue's maximum can be cleared for only one.
pool: {queues: [{name: default, max: {cpu: 4}}]}
nodes: [{name: n1, cpu: 10}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve}
  - submit: {name: low, command: work}
  - submit: {name: urgent, priority: 5, instances: 20, command: work}
  - wait: 31s
  - expect: {jobs: {urgent: {running: 1}, low: {preemptions: 1}, web: {running: 3}}}
