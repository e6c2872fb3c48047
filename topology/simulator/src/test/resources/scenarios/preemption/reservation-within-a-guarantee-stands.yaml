# One guarantee is as good as another, so small jobs of b cannot starve a large one of a.
pool:
  queues: [{name: a, guarantee: {cpu: 4}}, {name: b, guarantee: {cpu: 3}}, {name: c, guarantee: {cpu: 1}}]
nodes: [{name: n1, cpu: 4}, {name: n2, cpu: 4}]
steps:
  - submit: {name: web, queue: c, type: service, constraints: [node = n2], command: serve}
  - submit: {name: first, queue: b, constraints: [node = n1], timeLimit: 11m, command: sleep 600}
  - submit: {name: big, queue: a, resources: {cpu: 4}, command: work}
  - submit: {name: second, queue: b, constraints: [node = n1], command: work}
  - wait: 5m
  - expect: {jobs: {second: {running: 0, reason: reserved}}}
  - wait: 5m
  - expect: {jobs: {big: {running: 1}, second: {reason: no-room}}}
