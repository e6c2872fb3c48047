pool: {reserveAfter: 1m, queues: [{name: default, userMax: {cpu: 4}}]}
nodes: [{name: n1, cpu: 32}]
steps:
  - submit: {name: first, user: ana, instances: 2, command: sleep 15}
  - submit: {name: second, user: ana, instances: 2, command: sleep 40}
  - submit: {name: wide, user: ana, resources: {cpu: 4}, command: sleep 5}
  - submit: {name: stream, user: ana, instances: 500, command: sleep 50}
  - wait: 70s
  - submit: {name: other, user: bo, instances: 4, command: work}
  - expect: {jobs: {other: {running: 4}, stream: {reason: reserved}}}
  - wait: 2m
  - expect: {jobs: {wide: {state: succeeded}, stream: {running: 4}}}
