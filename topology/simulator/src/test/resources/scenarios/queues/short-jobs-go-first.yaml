# In a short queue the brief job passes the long one.
pool: {queues: [{name: default, order: short}]}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: first, timeLimit: 20s, command: sleep 10}
  - submit: {name: long, timeLimit: 10h, command: sleep 1000}
  - submit: {name: brief, timeLimit: 1m, command: sleep 30}
  - wait: 10s
  - expect: {jobs: {brief: {running: 1}, long: {starts: 0}}}
