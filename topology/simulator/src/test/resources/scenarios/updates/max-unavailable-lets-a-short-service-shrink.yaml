# A service that is short of room can still be made smaller, if the update allows two to be down.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: api, type: service, instances: 3, resources: {cpu: 2}, command: v1}
  - update: {name: api, type: service, instances: 3, maxUnavailable: 2, command: v1}
  - wait: 5m
  - expect: {jobs: {api: {update: done, healthy: 3}}}
