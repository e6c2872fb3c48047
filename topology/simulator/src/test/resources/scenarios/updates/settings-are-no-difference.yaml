# A new priority and new update settings replace nothing.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve}
  - update: {name: web, type: service, instances: 2, priority: 3, update: {batch: 2}, command: serve}
  - wait: 1m
  - expect: {jobs: {web: {priority: 3, starts: 2, stops: 0}}, rejections: []}
