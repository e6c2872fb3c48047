# Ana's job ran for 40 s in all, with hours of hold and of waiting for a retry in between.
pool: {queues: [{name: default, order: short}]}
nodes: [{name: n1, cpu: 1}]
steps:
  - submit: {name: brief, user: ana, instances: 2, timeLimit: 9h, command: "sleep 20; exit 1"}
  - hold: brief
  - submit: {name: long, user: bo, timeLimit: 9h, command: sleep 900}
  - wait: 5h
  - release: brief
  - wait: 3h
  - retry: brief
  - wait: 1m
  - submit: {name: blocker, user: cy, command: sleep 10}
  - submit: {name: bos, user: bo, timeLimit: 9h, command: work}
  - submit: {name: anas, user: ana, timeLimit: 9h, command: work}
  - wait: 20s
  - expect: {jobs: {anas: {running: 1}, bos: {running: 0}}}
