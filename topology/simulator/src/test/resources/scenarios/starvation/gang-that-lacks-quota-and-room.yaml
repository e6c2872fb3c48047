# Another queue's small jobs keep holding the first reservation on the nodes that the gang needs.
pool: {queues: [{name: a, max: {cpu: 6}}, {name: b}]}
nodes: [{name: n, count: 2, cpu: 4}]
steps:
  - submit: {name: a0, queue: a, timeLimit: 2m, command: sleep 30}
  - submit: {name: a1, queue: a, timeLimit: 2m, command: sleep 70}
  - submit: {name: sb, queue: b, instances: 3000, timeLimit: 2m, command: sleep 47}
  - submit: {name: wide, queue: a, gang: true, instances: 6, timeLimit: 2m, command: sleep 60}
  - submit: {name: sa, queue: a, instances: 1000, timeLimit: 2m, command: sleep 100}
  - wait: 2h
  - expect: {jobs: {wide: {state: succeeded}}}
