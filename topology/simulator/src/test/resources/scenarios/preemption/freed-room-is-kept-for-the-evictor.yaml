# Room that comes free bit by bit does not go back to the victims.
nodes: [{name: n1, cpu: 3, stopDelay: 10s}]
steps:
  - submit: {name: low, instances: 2, command: work}
  - submit: {name: high, priority: 5, resources: {cpu: 3}, command: work}
  - wait: 35s
  - submit: {name: sneak, timeLimit: 1m, command: work}
  - expect: {jobs: {low: {stopping: 2}, sneak: {starts: 0}}}
  - wait: 5s
  - expect: {jobs: {high: {running: 1}, low: {preemptions: 2, starts: 2}}}
