# The last size repeats.
nodes: [{name: n1, cpu: 8}]
steps:
  - submit: {name: web, type: service, instances: 8, command: serve v1}
  - update: {name: web, type: service, instances: 8, update: {batch: [1, 3]}, command: serve v2}
  - expect: {jobs: {web: {stops: 1}}}
  - wait: 30s
  - expect: {jobs: {web: {stops: 4}}}
  - wait: 30s
  - expect: {jobs: {web: {stops: 7}}}
  - wait: 1m
  - expect: {jobs: {web: {stops: 8, update: done}}}
