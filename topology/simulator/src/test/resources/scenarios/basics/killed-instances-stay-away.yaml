# A killed instance does not restart until an update covers it.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve}
  - kill: {job: web, instances: [1]}
  - wait: 10m
  - expect: {jobs: {web: {nodes: {0: n1, 2: n1}, waiting: 0, failures: 0}}}
  - update: {name: web, type: service, instances: 3, command: serve}
  - expect: {jobs: {web: {running: 3, starts: 4, stops: 1}}}
