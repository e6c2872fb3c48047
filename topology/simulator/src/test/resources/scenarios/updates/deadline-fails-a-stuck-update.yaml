# With a deadline, waiting for room does end the update.
nodes: [{name: n1, cpu: 3}]
steps:
  - submit: {name: web, type: service, instances: 2, command: serve v1}
  - update:
      {name: web, type: service, instances: 2, resources: {cpu: 2}, update: {deadline: 5m}, command: serve v2}
  - wait: 4m
  - expect: {jobs: {web: {update: rolling}}}
  - wait: 3m
  - expect: {jobs: {web: {update: rolled-back, commands: {0: serve v1, 1: serve v1}, stops: 2}}}
