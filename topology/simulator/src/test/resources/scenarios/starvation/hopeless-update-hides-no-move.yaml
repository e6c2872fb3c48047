# Only services hold the one node that the update could use.
nodes: [{name: old, cpu: 2}]
steps:
  - submit: {name: web, type: service, priority: 10, resources: {cpu: 2}, command: v1}
  - join: {name: big, cpu: 4, labels: {x: y}}
  - submit: {name: db, type: service, resources: {cpu: 4}, command: db}
  - join: {name: other, cpu: 2}
  - submit: {name: early, timeLimit: 1m, command: sleep 30}
  - submit: {name: stream, instances: 1000, timeLimit: 2m, command: sleep 60}
  - update: {name: web, type: service, priority: 10, resources: {cpu: 4}, command: v2}
  - drain: {node: old}
  - wait: 30m
  - expect: {nodes: {old: {state: drained}}}
