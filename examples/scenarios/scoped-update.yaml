# Instance 0 is a canary on the new version. Widening the scope to 0 and 1 replaces only 1.
nodes: [{name: node1, cpu: 8}]
steps:
  - submit: {name: api, type: service, instances: 4, command: serve old}
  - update: {name: api, type: service, instances: 4, command: serve new}
    only: [0]
  - wait: 1m
  - expect: {jobs: {api: {update: done, stops: 1}}}
  - update: {name: api, type: service, instances: 4, command: serve new}
    only: [0, 1]
  - wait: 1m
  - expect:
      jobs:
        api:
          update: done
          stops: 2
          commands: {0: serve new, 1: serve new, 2: serve old, 3: serve old}
