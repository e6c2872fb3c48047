# Room that the reserved job will not need is free for anyone.
nodes: [{name: n1, cpu: 5}]
steps:
  - submit: {name: busy, instances: 3, timeLimit: 100s, command: sleep 90}
  - submit: {name: big, resources: {cpu: 4}, command: work}
  - submit: {name: endless, instances: 2, command: work}
  - expect: {jobs: {endless: {running: 1, reason: reserved}, big: {reason: no-room}}}
  - wait: 90s
  - expect: {jobs: {big: {running: 1}}}
