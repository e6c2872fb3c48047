# The node that it reserves first never empties.
nodes: [{name: old, cpu: 2}]
steps:
  - submit: {name: web, type: service, priority: 10, resources: {cpu: 2}, command: v1}
  - join: {name: n1, cpu: 2}
  - submit: {name: forever, command: work}
  - submit: {name: e0, command: sleep 10}
  - join: {name: n2, cpu: 2}
  - submit: {name: e, command: sleep 30}
  - submit: {name: stream, instances: 1000, command: sleep 60}
  - drain: {node: old}
  - wait: 60m
  - expect: {nodes: {old: {state: drained}}}
