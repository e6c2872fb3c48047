# The agent stops the task before the scheduler replaces it.
check: true
nodes: [{name: n1, cpu: 1, stopDelay: 9s}]
steps:
  - submit: {name: db, type: service, onDisconnect: stop, command: serve}
  - join: {name: n2, cpu: 1}
  - silence: n1
  - wait: 3m
  - expect: {jobs: {db: {nodes: {0: n2}, failures: 0}}, nodes: {n1: {tasks: 0}, n2: {tasks: 1}}}
