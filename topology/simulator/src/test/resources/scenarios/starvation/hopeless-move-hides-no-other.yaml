# No other node is large enough for the first instance.
nodes: [{name: old, cpu: 6}]
steps:
  - submit: {name: web, type: service, priority: 10, command: v1, roles: [{name: big, resources: {cpu: 4}}, {name: small, resources: {cpu: 2}}]}
  - join: {name: other, cpu: 2}
  - submit: {name: early, timeLimit: 1m, command: sleep 30}
  - submit: {name: stream, instances: 1000, timeLimit: 2m, command: sleep 60}
  - drain: {node: old}
  - wait: 30m
  - expect: {jobs: {web: {nodes: {0: old, 1: other}}}}
