# A waiting job does not get the room of a version that crashed.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - submit: {name: other, user: bo, command: work}
  - update: {name: web, type: service, instances: 2, command: "sleep 5; exit 1"}
  - wait: 10m
  - expect: {jobs: {web: {update: rolled-back, running: 2}}}
