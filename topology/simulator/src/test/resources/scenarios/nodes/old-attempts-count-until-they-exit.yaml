# A node that returns has no room until its old attempt is gone.
nodes: [{name: n1, cpu: 1, stopDelay: 20s}]
steps:
  - submit: {name: web, type: service, command: serve}
  - silence: n1
  - wait: 1m
  - return: n1
  - wait: 15s
  - expect: {jobs: {web: {state: waiting, reason: no-room}}, nodes: {n1: {state: ready, tasks: 1}}}
  - wait: 5s
  - expect: {jobs: {web: {running: 1, starts: 2, failures: 0}}, nodes: {n1: {tasks: 1}}}
