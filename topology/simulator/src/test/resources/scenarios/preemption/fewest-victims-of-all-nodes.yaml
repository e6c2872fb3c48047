# The one node that needs a single victim is found among many.
nodes: [{name: n, count: 40, cpu: 4}]
steps:
  - submit: {name: big, resources: {cpu: 4}, command: work}
  - submit: {name: small, instances: 156, command: work}
  - submit: {name: urgent, priority: 5, resources: {cpu: 4}, command: work}
  - wait: 1m
  - expect: {jobs: {urgent: {running: 1}, small: {preemptions: 0}, big: {preemptions: 1}}}
