# An instance with no attempt needs no room to be updated. It is down, so the other waits for it.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update: {name: web, type: service, instances: 2, command: serve v2}
  - wait: 1m
  - expect: {jobs: {web: {update: rolling, running: 1, waiting: 1, stops: 0, reason: no-room}}}
  - join: {name: n2, cpu: 1}
  - expect: {jobs: {web: {commands: {0: serve v1, 1: serve v2}, stops: 0}}}
  - wait: 2m
  - expect: {jobs: {web: {update: done, commands: {0: serve v2, 1: serve v2}, stops: 1}}}
