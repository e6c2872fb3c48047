# The cheapest place for the large member is not the one that lets the gang fit.
nodes: [{name: n1, cpu: 4}, {name: n2, cpu: 3}]
steps:
  - submit: {name: low, instances: 7, command: work}
  - submit: {name: g, priority: 5, gang: true, command: work, roles: [{name: a, instances: 1, resources: {cpu: 3}}, {name: b, instances: 2, resources: {cpu: 2}}]}
  - wait: 1h
  - expect: {jobs: {g: {running: 3}}}
