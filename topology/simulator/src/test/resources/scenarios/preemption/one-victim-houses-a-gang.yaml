# One large victim is enough for the whole gang.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: big, resources: {cpu: 4}, command: work}
  - submit: {name: small, instances: 3, command: work}
  - submit: {name: keep, type: service, command: serve}
  - submit: {name: g, priority: 5, instances: 4, gang: true, command: work}
  - wait: 1m
  - expect: {jobs: {g: {running: 4}, small: {preemptions: 0}, big: {preemptions: 1}}}
