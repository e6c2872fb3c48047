# Behind tasks with no limit, room is kept only after reserveAfter.
nodes: [{name: n1, cpu: 2}]
steps:
  - submit: {name: unknown, command: sleep 600}
  - submit: {name: big, resources: {cpu: 2}, command: work}
  - submit: {name: early, command: sleep 10}
  - expect: {jobs: {early: {running: 1}}}
  - wait: 5m
  - submit: {name: late, command: work}
  - expect: {jobs: {late: {reason: reserved}}}
  - wait: 5m
  - expect: {jobs: {big: {running: 1}}}
