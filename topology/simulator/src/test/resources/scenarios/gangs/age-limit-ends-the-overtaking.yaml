# Once the wide job has waited its ageLimit, briefer ones no longer pass it.
pool: {queues: [{name: default, order: short, ageLimit: 1m}]}
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: busy, instances: 2, timeLimit: 100s, command: sleep 90}
  - submit: {name: wide, resources: {cpu: 2}, timeLimit: 10h, command: work}
  - wait: 70s
  - submit: {name: brief, timeLimit: 1m, command: sleep 30}
  - wait: 20s
  - expect: {jobs: {wide: {running: 1}, brief: {starts: 0}}}
