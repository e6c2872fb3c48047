# A licence is counted like any other resource.
nodes: [{name: n1, cpu: 8, resources: {licence: 2}}, {name: n2, cpu: 8}]
steps:
  - submit: {name: a, instances: 3, resources: {licence: 1}, command: work}
  - submit: {name: b, resources: {dongle: 1}, command: work}
  - expect: {jobs: {a: {nodes: {0: n1, 1: n1}, reason: no-room}, b: {reason: unsatisfiable}}}
