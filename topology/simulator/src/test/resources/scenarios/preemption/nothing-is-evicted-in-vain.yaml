# The urgent job is held back by its user's cap, so room would not help it.
pool: {queues: [{name: default, userMax: {cpu: 1}}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: low, user: bo, command: work}
  - submit: {name: urgent, user: ana, priority: 5, instances: 2, command: work}
  - wait: 10m
  - expect: {jobs: {low: {preemptions: 0}, urgent: {running: 1, reason: user-limit}}}
