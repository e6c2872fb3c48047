# Of two racks that hold the minimum, the one that holds all is taken.
nodes: [{name: a, cpu: 2, labels: {rack: a}}, {name: b, cpu: 4, labels: {rack: b}}]
steps:
  - submit: {name: g, instances: 4, gang: {min: 2, within: rack}, command: work}
  - expect: {jobs: {g: {running: 4}}}
