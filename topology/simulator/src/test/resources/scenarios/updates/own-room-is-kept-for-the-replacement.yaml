# A rival does not get the room of the instance that is being replaced.
nodes: [{name: n1, cpu: 1, stopDelay: 5s}]
steps:
  - submit: {name: web, type: service, command: serve v1}
  - submit: {name: rival, user: bo, priority: 9, command: work}
  - update: {name: web, type: service, command: serve v2}
  - wait: 5s
  - expect: {jobs: {web: {commands: {0: serve v2}}, rival: {starts: 0}}}
