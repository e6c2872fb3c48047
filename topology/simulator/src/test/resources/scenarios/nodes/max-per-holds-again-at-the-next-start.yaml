# New labels put two instances in one rack. They stay, but one that crashes or is updated leaves it.
check: true
nodes: [{name: n1, cpu: 2, labels: {rack: a}}, {name: n2, cpu: 2, labels: {rack: b}}]
steps:
  - submit: {name: web, type: service, instances: 2, maxPer: {rack: 1}, command: serve}
  - submit: {name: db, type: service, instances: 2, maxPer: {rack: 1}, command: serve v1}
  - join: {name: n2, cpu: 2, labels: {rack: a}}
  - expect: {jobs: {web: {running: 2}, db: {running: 2}}}
  - exit: {job: web, instances: [1], code: 1}
  - wait: 20s
  - expect: {jobs: {web: {running: 1, reason: no-room}}}
  - update: {name: db, type: service, instances: 2, maxPer: {rack: 1}, command: serve v2}
  - expect: {jobs: {db: {running: 2, stops: 0}}}
  - join: {name: n3, cpu: 2, labels: {rack: c}}
  - wait: 5m
  - expect: {jobs: {web: {running: 2}, db: {running: 2, stops: 2}}}
