# The update goes on only when it is told to.
nodes: [{name: n1, cpu: 4}]
steps:
  - submit: {name: web, type: service, instances: 3, command: serve v1}
  - update:
      {name: web, type: service, instances: 3, update: {batch: [1, 2], pauseAfterBatch: true}, command: serve v2}
  - wait: 1h
  - expect: {jobs: {web: {update: paused, stops: 1}}}
  - resume: web
  - wait: 1m
  - expect: {jobs: {web: {update: done, stops: 3}}}
