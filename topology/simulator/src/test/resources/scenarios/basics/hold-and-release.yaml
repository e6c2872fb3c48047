# A hold leaves running instances alone and keeps the rest from starting.
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: a, instances: 2, command: sleep 10}
  - hold: a
  - expect: {jobs: {a: {running: 1, reason: held}}, queues: {default: {activeUsers: []}}}
  - wait: 1m
  - expect: {jobs: {a: {state: waiting, starts: 1, reason: held}}}
  - release: a
  - expect: {jobs: {a: {running: 1, reason: none}}}
