# A job that lacks more than room keeps nothing.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: busy, timeLimit: 1m, command: sleep 50}
  - submit: {name: big, resources: {cpu: 2}, command: work}
  - submit: {name: small, command: work}
  - expect: {jobs: {small: {reason: reserved}}}
  - hold: big
  - expect: {jobs: {small: {running: 1}}}
