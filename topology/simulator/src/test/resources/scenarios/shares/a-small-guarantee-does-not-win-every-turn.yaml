# The stream's queue is under its guarantee each time that its task ends, but has had the whole pool.
pool: {halfLife: 1h, queues: [{name: a, guarantee: 25%}, {name: b}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: stream, user: bo, queue: a, instances: 100, resources: {cpu: 8}, timeLimit: 11m, command: sleep 600}
  - submit: {name: big, user: ana, queue: b, resources: {cpu: 8}, timeLimit: 2m, command: sleep 60}
  - wait: 12m
  - expect: {jobs: {big: {state: succeeded}}}
