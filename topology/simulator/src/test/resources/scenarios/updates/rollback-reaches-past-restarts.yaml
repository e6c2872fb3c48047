nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: api, type: service, instances: 2, command: old}
  - update: {name: api, type: service, instances: 3, command: new}
  - wait: 5m
  - restart: {job: api, instances: [1]}
  - wait: 5m
  - restart: {job: api}
  - wait: 5m
  - rollback: api
  - wait: 5m
  - expect: {jobs: {api: {update: rolled-back, running: 2, commands: {0: old, 1: old}}}}
