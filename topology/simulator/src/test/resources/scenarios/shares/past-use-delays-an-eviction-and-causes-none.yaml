pool: {halfLife: 10m, queues: [{name: default, preemptForUsers: true}]}
nodes: [{name: n, cpu: 8}]
steps:
  - submit: {name: a, user: ana, instances: 8, command: sleep 3600}
  - wait: 59m
  - submit: {name: b, user: bo, instances: 20, command: work}
  - wait: 45s
  - expect: {jobs: {a: {running: 4, preemptions: 4}, b: {running: 4}}}
  - cancel: a
  - submit: {name: again, user: ana, instances: 20, command: work}
  - wait: 1m
  - expect: {jobs: {again: {running: 0}, b: {running: 8}}}
  - wait: 30m
  - expect: {jobs: {again: {running: 4, preemptions: 0}, b: {running: 4, preemptions: 4}}}
