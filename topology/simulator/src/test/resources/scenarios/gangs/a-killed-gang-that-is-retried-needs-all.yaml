# A retry brings every killed member back, and the gang waits until all of them fit.
check: true
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: g, instances: 2, gang: true, command: work}
  - kill: {job: g, instances: [0, 1]}
  - submit: {name: other, command: work}
  - retry: g
  - expect: {jobs: {g: {running: 0, reason: no-room}}}
