pool: {nodeTimeout: 1h}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: day, user: ana, instances: 8, command: sleep 86400}
  - submit: {name: more, user: ana, instances: 100, command: sleep 86400}
  - wait: 23h
  - submit: {name: new, user: bo, instances: 100, command: sleep 86400}
  - wait: 1h
  - expect: {jobs: {more: {running: 4}, new: {running: 4}}}
