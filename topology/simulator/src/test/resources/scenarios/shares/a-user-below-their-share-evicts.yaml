pool: {queues: [{name: default, preemptForUsers: true}]}
nodes: [{name: n, cpu: 9}]
steps:
  - submit: {name: a, user: ana, instances: 20, command: work}
  - submit: {name: b, user: bo, instances: 20, command: work}
  - wait: 1h
  - expect: {jobs: {a: {running: 5, preemptions: 4}, b: {running: 4, preemptions: 0}}}
  - submit: {name: c, user: cy, instances: 20, command: work}
  - wait: 1h
  - expect: {jobs: {a: {running: 3}, b: {running: 3}, c: {running: 3, preemptions: 0}}}
