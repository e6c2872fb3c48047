pool: {queues: [{name: default, max: 80%}]}
nodes: [{name: large, cpu: 16}, {name: small, cpu: 2}]
steps:
  - drain: large
  - silence: large
  - wait: 5m
  - submit: {name: wide, resources: {cpu: 8}, command: work}
  - submit: {name: team, gang: true, instances: 4, command: work}
  - wait: 2h
  - return: large
  - undrain: large
  - expect: {jobs: {wide: {running: 1}, team: {running: 4}}}
