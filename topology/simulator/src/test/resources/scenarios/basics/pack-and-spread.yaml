# Packing fills the node in use, and spreading takes the empty one.
nodes: [{name: n, count: 2, cpu: 4}]
steps:
  - submit: {name: first, constraints: ["node = n2"], command: work}
  - submit: {name: packed, command: work}
  - pool: {placement: spread}
  - submit: {name: spread, command: work}
  - expect: {jobs: {packed: {nodes: {0: n2}}, spread: {nodes: {0: n1}}}}
